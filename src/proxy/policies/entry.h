#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sluice/setting.h"

// What the entries of `view` and `validate` have in common.

namespace sluice::proxy {

/// One value that is not empty.
Result<std::string> text_of(const Setting& setting);

/// One such value, or a list of them.
Result<std::vector<std::string>> texts_of(const Setting& setting);

/// Whether the entry's `key` is `other`. It may also be `usual`, or be left out.
Result<bool> chooses(const Setting& entry, std::string_view key, std::string_view usual,
                     std::string_view other);

/// The topics that some globs cover.
struct TopicGlobs {
  /// From the entry's `topics`, which has to be there.
  static Result<TopicGlobs> of(const Setting& entry);

  [[nodiscard]] bool cover(const std::string& topic) const;

  /// Whether there could be a topic that both these and `others` cover.
  [[nodiscard]] bool overlap(const std::vector<std::string>& others) const;

  std::vector<std::string> globs;
};

}  // namespace sluice::proxy
