#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "policy/mask.h"
#include "record/field.h"

namespace sluice::policy {

/// Masks the keys, or the values, of one topic. For one thread.
class PartMasker {
 public:
  /// All that a reader is told of one, beside its text. Nothing here depends on hidden content, so
  /// the serde's own notes are left out.
  struct Label {
    /// It lasts as long as the masker.
    std::string_view note;
    std::optional<std::int32_t> schema_id;
  };

  /// `masks` have to outlive it, and one of them covers `side`. With `through_own_serde` false, the
  /// reader asked for another, and everything is withheld.
  PartMasker(std::span<const MaskPtr> masks, serde::Side side, bool through_own_serde);

  /// Replaces `out` with the text that stands for `field`, which is not null. It fails closed: what
  /// cannot be decoded, or is no JSON object or array where paths are to be hidden, is withheld.
  Label mask(record::Field& field, std::string& out);

 private:
  struct Rule {
    const FieldPath* path;
    const Treatment* treatment;
  };

  Label withhold(std::string& out, const std::string& note) const;
  /// Appends a container, within which each rule has come as far as `progress_` says from `level`.
  void write(json::Node node, std::size_t level, std::string& out);

  std::vector<Rule> rules_;
  /// Set when a mask covers all of it.
  const Treatment* whole_ = nullptr;
  bool through_own_serde_;
  std::string other_serde_note_;
  std::string unreadable_note_;
  /// A row for each level of the walk, with a place for each rule.
  std::vector<FieldPath::Progress> progress_;
};

}  // namespace sluice::policy
