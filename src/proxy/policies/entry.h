#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sluice/setting.h"

// Reads the settings that `view` and `validate` entries of a listener's `filters` have in common.

namespace sluice::proxy {

/// The text of a setting that has to be a single value, and not empty.
Result<std::string> text_of(const Setting& setting);

/// The texts of a setting that is a single value or a list of them. None may be empty.
Result<std::vector<std::string>> texts_of(const Setting& setting);

/// For a `key` with two possible words: true if it is `other`, and false if it is `usual` or left
/// out. Any other word is an error.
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
