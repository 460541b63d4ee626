#include "engine/mask/as_text/text_masker.h"

#include "engine/mask/coverage.h"

namespace sluice::mask {

TextMasker::TextMasker(std::span<const MaskPtr> masks, serde::Side side)
    : walk_(masks, side), whole_(whole_treatment(masks, side)) {
  const std::string withheld = std::string(withheld_by) + names_covering(masks, side);
  other_serde_note_ = withheld + ", which allows only the topic's own serde";
  unreadable_note_ = withheld + ", which could not read it";
}

TextMasker::Label TextMasker::withhold(Refusal why) {
  text_ = redacted;
  return {.note = why == Refusal::OtherSerde ? other_serde_note_ : unreadable_note_};
}

TextMasker::Label TextMasker::mask(const serde::Serde& own, const serde::DecodeInput& input,
                                   HitSet& hits) {
  if (hides_all()) {
    text_ = whole_->apply("");
    return {};
  }
  const serde::Traits traits = own.traits();
  if (whole_ == nullptr && traits.verbatim) {
    // The parser checks the UTF-8, which saves the serde's pass.
    if (const auto root = parser_.parse(input.bytes).value_or(std::nullopt))
      return mask_fields(root, {}, hits);
  }
  // There is no falling back to text: bytes in another format can pass for JSON with other names.
  const auto decoded = own.decode(input, scratch_);
  if (!decoded || !decoded->text) return withhold(Refusal::Unreadable);
  if (whole_ == nullptr)
    return mask_fields(parser_.parse(*decoded->text).value_or(std::nullopt), *decoded, hits);

  if (traits.documents && !check_hashable(*whole_, *decoded)) return withhold(Refusal::Unreadable);
  text_ = whole_->apply(traits.documents ? whole_text(*decoded->text, parser_) : *decoded->text);
  return {};
}

TextMasker::Label TextMasker::mask_fields(std::optional<json::Node> root,
                                          const serde::Decoded& decoded, HitSet& hits) {
  if (!root || !root->is_container()) return withhold(Refusal::Unreadable);
  splicer_.begin(*root);
  const auto put = [this](FieldWalk::Trail trail, const FieldWalk::Change& change) {
    splicer_.put(trail.back().node, trail.back().index < 0, change.text);
  };
  walk_.run(*root, hits, put, /*inexact=*/!decoded.note.empty());
  splicer_.finish(text_);
  return {.schema_id = decoded.schema_id};
}

}  // namespace sluice::mask
