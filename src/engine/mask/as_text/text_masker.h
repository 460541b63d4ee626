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

/// Turns the keys, or the values, of one topic into masked text for `BatchMasker`. For one thread.
class TextMasker {
 public:
  /// All that a reader is told of a key or value, beside its text. Nothing here may depend on
  /// hidden content, so the serde's own notes are left out.
  struct Label {
    /// Why the key or value is withheld, if it is. The view lasts as long as the masker.
    std::string_view note;
    std::optional<std::int32_t> schema_id;
  };

  enum class Refusal { OtherSerde, Unreadable };

  /// `masks` have to outlive the masker, and one of them covers `side`.
  TextMasker(std::span<const MaskPtr> masks, serde::Side side);

  /// Whether the result is the same for any content, which then must not even be looked at.
  [[nodiscard]] bool hides_all() const {
    return whole_ != nullptr && whole_->kind >= Treatment::Kind::Redact;
  }

  /// Masks what `own` makes of `input`, and adds to `hits`. It fails closed: what cannot be
  /// decoded, or is no JSON object or array where paths are to be hidden, is withheld.
  Label mask(const serde::Serde& own, const serde::DecodeInput& input, HitSet& hits);

  Label withhold(Refusal why);

  /// The masked text of the last key or value.
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  Label mask_fields(std::optional<json::Node> root, const serde::Decoded& decoded, HitSet& hits);

  FieldWalk walk_;
  /// Null unless a mask covers the whole key or value.
  const Treatment* whole_;
  std::string other_serde_note_;
  std::string unreadable_note_;
  serde::Scratch scratch_;
  json::Parser parser_;
  Splicer splicer_;
  std::string text_;
};

}  // namespace sluice::mask
