#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/json/parser.h"
#include "engine/mask/field_walk.h"
#include "engine/mask/mask.h"
#include "engine/mask/splicer.h"
#include "formats/serde/serde.h"

namespace sluice::mask {

/// How the note of a withheld key or value starts.
inline constexpr std::string_view withheld_by = "withheld by the mask ";

/// The names of the masks that cover any of `side`, quoted. Empty when none does.
std::string names_covering(std::span<const MaskPtr> masks, serde::Side side);

/// What is done to all of `side`. Null unless a mask covers all of it.
const Treatment* whole_treatment(std::span<const MaskPtr> masks, serde::Side side);

/// What that is applied to in a JSON document. It lasts until `parser`'s next call.
std::string_view whole_text(std::string_view document, json::Parser& parser);

/// Refuses to hash what was decoded only in part, as keys that differ in the rest would become
/// equal.
Result<> check_hashable(const Treatment& whole, const serde::Decoded& decoded);

/// Masks the keys, or the values, of one topic. For one thread.
class PartMasker {
 public:
  /// All that a reader is told of one, beside its text. Nothing here depends on hidden content, so
  /// the serde's own notes are left out.
  struct Label {
    /// Why it is withheld, if it is. It lasts as long as the masker.
    std::string_view note;
    std::optional<std::int32_t> schema_id;
  };

  enum class Refusal { OtherSerde, Unreadable };

  /// `masks` have to outlive it, and one of them covers `side`.
  PartMasker(std::span<const MaskPtr> masks, serde::Side side);

  /// Whether the result is the same for any content, which then must not even be looked at.
  [[nodiscard]] bool hides_all() const {
    return whole_ != nullptr && whole_->kind >= Treatment::Kind::Redact;
  }

  /// Masks what `own` makes of `input`, and adds to `hits`. It fails closed: what cannot be
  /// decoded, or is no JSON object or array where paths are to be hidden, is withheld.
  Label mask(const serde::Serde& own, const serde::DecodeInput& input, HitSet& hits);

  Label withhold(Refusal why);

  /// What stands for the last key or value.
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  std::optional<json::Node> parse(std::string_view text);
  Label mask_fields(std::optional<json::Node> root, const serde::Decoded& decoded, HitSet& hits);

  FieldWalk walk_;
  /// Set when a mask covers all of it.
  const Treatment* whole_;
  std::string other_serde_note_;
  std::string unreadable_note_;
  serde::Scratch scratch_;
  json::Parser parser_;
  Splicer splicer_;
  std::string text_;
};

}  // namespace sluice::mask
