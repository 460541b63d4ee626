#include "engine/mask/coverage.h"

#include "base/core/strings.h"

namespace sluice::mask {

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
  return root && root->kind() == json::Kind::String ? root->text() : document;
}

Result<> check_hashable(const Treatment& whole, const serde::Decoded& decoded) {
  if (whole.kind != Treatment::Kind::Hash || decoded.note.empty()) return {};
  return fail(Fault::Invalid, "its serde reads only part of it, so its hash would not be its own");
}

}  // namespace sluice::mask
