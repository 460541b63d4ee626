#include "scan/decoding.h"

#include <algorithm>
#include <utility>

#include "serde/detector.h"

namespace sluice::scan {
namespace {

using serde::Side;

bool covers(const std::vector<policy::MaskPtr>& masks, Side side) {
  return std::ranges::any_of(masks, [&](const auto& mask) { return mask->part(side).any(); });
}

Result<serde::Reading> reader(const serde::Catalog& catalog, const std::string& topic, Side side,
                              codec::Style style, const std::vector<policy::MaskPtr>& masks) {
  if (masks.empty()) return catalog.reader(topic, side, style);
  serde::SerdePtr own = SLUICE_TRY(catalog.own(topic, side, style));
  const auto* const detector = dynamic_cast<const serde::Detector*>(own.get());
  // With nothing to hide and no registry, there is nothing to detect.
  if (detector != nullptr && !detector->has_registry() && !covers(masks, side))
    return serde::Reading{serde::string_serde()};
  return serde::Reading{std::move(own), true};
}

}  // namespace

Result<Decoding> choose_decoding(const serde::Catalog& catalog, const std::string& topic,
                                 const Asked& asked, std::vector<policy::MaskPtr> masks) {
  const serde::Catalog chosen =
      SLUICE_TRY(catalog.with({.serde = asked.key_serde}, {.serde = asked.value_serde}));
  const auto in_style = [&](codec::Style style) -> Result<Decoding> {
    const auto key = SLUICE_TRY(reader(chosen, topic, Side::Key, style, masks));
    const auto value = SLUICE_TRY(reader(chosen, topic, Side::Value, style, masks));
    return Decoding{.serdes = {key.serde, value.serde}, .value_chosen = value.chosen};
  };
  Decoding decoding = SLUICE_TRY(in_style({}));
  if (asked.style != codec::Style()) decoding.shown = SLUICE_TRY(in_style(asked.style)).serdes;
  if (masks.empty()) return decoding;

  serde::Serdes own;
  own.key = SLUICE_TRY(catalog.own(topic, Side::Key));
  own.value = SLUICE_TRY(catalog.own(topic, Side::Value));
  decoding.masking = std::make_shared<const policy::Masking>(std::move(masks), std::move(own));
  return decoding;
}

}  // namespace sluice::scan
