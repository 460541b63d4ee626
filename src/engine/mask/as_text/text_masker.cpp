#include "engine/mask/part_masker.h"

#include "base/core/strings.h"

namespace sluice::mask {

using json::Kind;
using json::Node;

std::string names_covering(std::span<const MaskPtr> masks, serde::Side side) {
  std::vector<std::string> names;
  for (const MaskPtr& mask : masks) {
    if (mask->part(side).any()) names.push_back('"' + mask->name + '"');
  }
  return join(names, " and ");
}

const Treatment* whole_treatment(std::span<const MaskPtr> masks, serde::Side side) {
  const Treatment* whole = nullptr;
  bool has_paths = false;
  for (const MaskPtr& mask : masks) {
    if (mask->part(side).whole) whole = &mask->treatment.with(whole);
    has_paths = has_paths || mask->part(side).rule_count() > 0;
  }
  // A hash or the end of the whole would say something of the fields that other rules hide.
  static const Treatment redact;
  return whole != nullptr && has_paths ? &redact.with(whole) : whole;
}

std::string_view whole_text(std::string_view document, json::Parser& parser) {
  // A string gives the same hash whether it is a whole key or a field.
  const auto root = parser.parse(document).value_or(std::nullopt);
  return root && root->kind() == Kind::String ? root->text() : document;
}

Result<> check_hashable(const Treatment& whole, const serde::Decoded& decoded) {
  if (whole.kind != Treatment::Kind::Hash || decoded.note.empty()) return {};
  return fail(Fault::Invalid, "its serde reads only part of it, so its hash would not be its own");
}

PartMasker::PartMasker(std::span<const MaskPtr> masks, serde::Side side)
    : walk_(masks, side), whole_(whole_treatment(masks, side)) {
  const std::string withheld = std::string(withheld_by) + names_covering(masks, side);
  other_serde_note_ = withheld + ", which allows only the topic's own serde";
  unreadable_note_ = withheld + ", which could not read it";
}

PartMasker::Label PartMasker::withhold(Refusal why) {
  text_ = redacted;
  return {.note = why == Refusal::OtherSerde ? other_serde_note_ : unreadable_note_};
}

std::optional<Node> PartMasker::parse(std::string_view text) {
  return parser_.parse(text).value_or(std::nullopt);
}

PartMasker::Label PartMasker::mask(const serde::Serde& own, const serde::DecodeInput& input,
                                   HitSet& hits) {
  if (hides_all()) {
    text_ = whole_->apply("");
    return {};
  }
  const serde::Traits traits = own.traits();
  if (whole_ == nullptr && traits.verbatim) {
    // The parser checks the UTF-8, which saves the serde's pass.
    if (const auto root = parse(input.bytes)) return mask_fields(root, {}, hits);
  }
  // There is no falling back to text: bytes in another format can pass for JSON with other names.
  const auto decoded = own.decode(input, scratch_);
  if (!decoded || !decoded->text) return withhold(Refusal::Unreadable);
  if (whole_ == nullptr) return mask_fields(parse(*decoded->text), *decoded, hits);

  if (traits.documents && !check_hashable(*whole_, *decoded)) return withhold(Refusal::Unreadable);
  text_ = whole_->apply(traits.documents ? whole_text(*decoded->text, parser_) : *decoded->text);
  return {};
}

PartMasker::Label PartMasker::mask_fields(std::optional<Node> root, const serde::Decoded& decoded,
                                          HitSet& hits) {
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
