#include "policy/part_masker.h"

#include "base/strings.h"

namespace sluice::policy {

using json::Kind;
using json::Node;

PartMasker::PartMasker(std::span<const MaskPtr> masks, serde::Side side) : walk_(masks, side) {
  std::vector<std::string> names;
  for (const MaskPtr& mask : masks) {
    const Mask::Part& part = mask->part(side);
    if (part.any()) names.push_back('"' + mask->name + '"');
    if (part.whole) whole_ = &mask->treatment.with(whole_);
  }
  // A hash or the end of the whole would say something of the fields that other rules hide.
  static const Treatment redact;
  if (whole_ != nullptr && !walk_.empty()) whole_ = &redact.with(whole_);

  const std::string withheld = std::string(withheld_by) + join(names, " and ");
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

PartMasker::Label PartMasker::mask(const serde::Serde& own, const serde::Input& input,
                                   HitSet& hits) {
  if (hides_all()) {
    text_ = whole_->apply("");
    return {};
  }
  const serde::Traits traits = own.traits();
  if (whole_ == nullptr && traits.verbatim) {
    // The parser checks the UTF-8, which saves the serde's pass.
    if (const auto root = parse(input.bytes)) return mask_fields(root, std::nullopt, hits);
  }
  // There is no falling back to text: bytes in another format can pass for JSON with other names.
  const auto decoded = own.decode(input, scratch_);
  if (!decoded || !decoded->text) return withhold(Refusal::Unreadable);
  if (whole_ == nullptr) return mask_fields(parse(*decoded->text), decoded->schema_id, hits);

  // A string gives the same hash whether it is a whole key or a field.
  const auto root = traits.documents ? parse(*decoded->text) : std::nullopt;
  text_ = whole_->apply(root && root->kind() == Kind::String ? root->text() : *decoded->text);
  return {};
}

PartMasker::Label PartMasker::mask_fields(std::optional<Node> root,
                                          std::optional<std::int32_t> schema_id, HitSet& hits) {
  if (!root || !root->is_container()) return withhold(Refusal::Unreadable);
  splicer_.begin(*root);
  walk_.run(*root, [&](std::span<const FieldWalk::Place> trail,
                       std::span<const FieldWalk::Rule* const> rules) {
    const Treatment* treatment = &rules.front()->mask->treatment;
    for (const auto* rule : rules.subspan(1)) treatment = &rule->mask->treatment.with(treatment);
    for (const auto* rule : rules) rule->counter.note(*treatment, hits);

    const auto [field, index] = trail.back();
    // Only a string or a number has a text that is worth a hash, or has an end.
    const bool has_text = field.kind() == Kind::String || field.kind() == Kind::Number;
    if (treatment->kind == Treatment::Kind::Remove) {
      splicer_.cut(field, index < 0);
    } else if (treatment->kind == Treatment::Kind::Redact || !has_text) {
      splicer_.replace(field, index < 0, redacted);
    } else {
      splicer_.replace(field, index < 0, treatment->apply(field.text()));
    }
  });
  splicer_.finish(text_);
  return {.schema_id = schema_id};
}

}  // namespace sluice::policy
