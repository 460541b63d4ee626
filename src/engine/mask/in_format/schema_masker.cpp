#include "engine/mask/in_format/schema_masker.h"

#include <utility>

#include "engine/mask/coverage.h"
#include "formats/schema/sample.h"

namespace sluice::mask {
namespace {

using schema::Guide;

Guide::Next next_for(const FieldWalk::State& state) {
  using enum Guide::Step;
  return {state.is_hidden() ? Hidden : state.is_clear() ? Clear : Inside, state.number()};
}

using Outcome = schema::Concealer::Outcome;

/// A guide that hides every field, and wants a blank for each.
class Blanker final : public schema::Guide {
 public:
  Next into_member(Place /*from*/, std::string_view /*name*/) override { return {Step::Hidden}; }
  Next into_element(Place /*from*/, std::int64_t /*index*/) override { return {Step::Hidden}; }
  [[nodiscard]] bool removes(Place /*hidden*/) const override { return true; }
  std::optional<std::string_view> conceal(Place /*hidden*/,
                                          std::optional<std::string_view> /*text*/) override {
    return std::nullopt;
  }
};

}  // namespace

Guide::Next PathGuide::into_member(Place from, std::string_view name) {
  return next_for(walk_.paths().into_member(state_at(from), name));
}

Guide::Next PathGuide::into_element(Place from, std::int64_t index) {
  return next_for(walk_.paths().into_element(state_at(from), index));
}

Guide::Scalar PathGuide::into_scalar(Place from, std::optional<std::string_view> text) {
  FieldWalk::State& at = state_at(from);
  if (text) {
    const FieldWalk::Inside inside = walk_.mask_inside(at, *text, hits_);
    if (inside.change) return {.text = inside.change->text};
    if (!inside.is_opaque) return {};
  }
  return {.is_hidden = !at.covering_scalar().empty()};
}

FieldWalk::Rules PathGuide::rules_at(Place hidden) const {
  const FieldWalk::State& at = state_at(hidden);
  return at.is_hidden() ? at.covering() : at.covering_scalar();
}

bool PathGuide::removes(Place hidden) const {
  return FieldWalk::treatment_of(rules_at(hidden)).kind == Treatment::Kind::Remove;
}

std::optional<std::string_view> PathGuide::conceal(Place hidden,
                                                   std::optional<std::string_view> text) {
  return walk_.hide(state_at(hidden), rules_at(hidden), text, hits_).text;
}

SchemaMasker::SchemaMasker(serde::CompiledSchemaPtr schema, const Treatment* whole,
                           DocumentMasker& documents, PathGuide& guide)
    : schema_(std::move(schema)),
      whole_(whole),
      documents_(documents),
      guide_(guide),
      reader_(schema_, {}, nullptr),
      binary_(schema_->codec->concealer()),
      json_(binary_ ? nullptr : schema_->codec->json_concealer()) {}

Rewritten SchemaMasker::mask(Bytes prefix, Bytes data, HitSet& hits) {
  if (!binary_ && !json_) return fail(Fault::Unsupported, "its format cannot be written again");
  out_ = prefix;
  if (whole_ != nullptr) {
    SLUICE_TRY(mask_whole(data));
  } else if (!SLUICE_TRY(mask_fields(data, hits))) {
    return std::nullopt;
  }
  return out_;
}

Result<bool> SchemaMasker::mask_fields(Bytes data, HitSet& hits) {
  if (json_) {
    const auto masked = SLUICE_TRY(documents_.mask_json(data, *json_, hits));
    out_ += masked.value_or("");
    return masked.has_value();
  }
  const Outcome outcome = binary_->conceal(data, guide_, out_);
  hits |= guide_.take_hits();
  if (outcome == Outcome::Unfit)
    return fail(Fault::Invalid, "it does not fit its schema, or has no fields");
  // An allow-list hides all that it does not name, so it may drop the unexplained data.
  if (outcome == Outcome::Stripped && documents_.walk().paths().root().covering_scalar().empty()) {
    return fail(Fault::Invalid,
                "it has bytes or fields that its schema does not explain, which can be neither "
                "checked nor dropped");
  }
  return outcome != Outcome::Unchanged;
}

Result<> SchemaMasker::mask_whole(Bytes data) {
  // Bytes that only look framed would give away their start as a schema id.
  const serde::Decoded decoded = SLUICE_TRY(reader_.read(data, scratch_));
  if (!decoded.text) return fail(Fault::Invalid, "it does not fit its schema");
  SLUICE_TRY(check_hashable(*whole_, decoded));
  if (const auto empty = binary_ ? schema_->codec->empty_message(data) : std::nullopt) {
    // Hiding all of an empty message gives it the fields that its type requires.
    Blanker blanker;
    if (binary_->conceal(*empty, blanker, out_) != Outcome::Changed) out_ += *empty;
    return {};
  }
  std::optional<std::string> text;
  if (whole_->kind != Treatment::Kind::Remove)
    text = whole_->apply(whole_text(*decoded.text, parser_));
  if (json_) {
    const auto json = json_->choose({}, text, 0);
    if (!json) return fail(Fault::Invalid, "its JSON Schema takes nothing in its place");
    out_ += *json;
    return {};
  }
  if (text) {
    const auto string = json::Token::make(json::Kind::String, *text);
    const std::size_t start = out_.size();
    schema::Warnings warnings;
    if (schema_->codec->encode(json::Node(&string), out_, warnings)) return {};
    out_.resize(start);
  }
  return put_blank();
}

Result<> SchemaMasker::put_blank() {
  if (!blank_) {
    const schema::Codec& codec = *schema_->codec;
    const std::string sample = schema::sample_of(codec).value_or("");
    const auto root = parser_.parse(sample).value_or(std::nullopt);
    std::string bytes;
    schema::Warnings warnings;
    if (!root || !codec.encode(*root, bytes, warnings))
      return fail(Fault::Invalid, "its schema has no blank value");
    Blanker blanker;
    std::string blank;
    const Outcome outcome = codec.concealer()->conceal(bytes, blanker, blank);
    blank_ = outcome == Outcome::Changed ? blank : bytes;
  }
  out_ += *blank_;
  return {};
}

}  // namespace sluice::mask
