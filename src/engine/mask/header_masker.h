#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/mask/mask.h"
#include "kafka/protocol/records.h"

namespace sluice::mask {

/// Masks the headers of one topic's records. For one thread.
class HeaderMasker {
 public:
  /// `masks` have to outlive the masker.
  explicit HeaderMasker(std::span<const MaskPtr> masks);

  [[nodiscard]] bool empty() const { return rules_.empty(); }

  /// Masks a record's `stored` headers, and adds to `hits`. True if a rule covered any header.
  Result<bool> mask(Bytes stored, HitSet& hits);

  /// The masked headers of the last record.
  [[nodiscard]] const std::vector<wire::RawHeader>& headers() const { return headers_; }

 private:
  struct Rule {
    /// The header's name, as `fold_name` gives it. None for an allow-list.
    std::optional<std::string> name;
    const Mask* mask;
    HitCounter counter;
  };

  std::vector<Rule> rules_;
  std::vector<wire::RawHeader> headers_;
  /// The masked values. `headers_` points into them, and a deque does not move them.
  std::deque<std::string> texts_;
  std::vector<const Rule*> covering_;
  std::string folded_;
};

/// Whether a mask covers the header that names the schema of `side`.
bool hides_marker(std::span<const MaskPtr> masks, serde::Side side);

/// Whether `headers` have the one that names the schema of `side`, well-formed or not.
bool has_marker(Bytes headers, serde::Side side);

}  // namespace sluice::mask
