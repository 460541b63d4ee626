#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/mask/mask.h"
#include "kafka/protocol/records.h"

namespace sluice::mask {

/// Masks the headers of one topic's records. For one thread.
class HeaderMasker {
 public:
  /// `masks` have to outlive it.
  explicit HeaderMasker(std::span<const MaskPtr> masks);

  [[nodiscard]] bool empty() const { return rules_.empty(); }

  /// Whether a rule covered any of them. It adds to `hits`.
  Result<bool> mask(Bytes stored, HitSet& hits);

  /// What is left of the last ones.
  [[nodiscard]] const std::vector<wire::RawHeader>& headers() const { return headers_; }

 private:
  struct Rule {
    /// As `fold_name` gives it. None for an allow-list.
    std::optional<std::string> name;
    const Mask* mask;
    HitCounter counter;
  };

  std::vector<Rule> rules_;
  std::vector<wire::RawHeader> headers_;
  /// Views point into these, which a deque does not move.
  std::deque<std::string> texts_;
  std::vector<const Rule*> covering_;
  std::string folded_;
};

/// Whether a mask covers the header that names the schema of `side`.
bool hides_marker(std::span<const MaskPtr> masks, serde::Side side);

/// Whether that header is there, in any form.
bool has_marker(Bytes headers, serde::Side side);

}  // namespace sluice::mask
