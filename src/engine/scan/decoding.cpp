#include "engine/scan/decoding.h"

#include <algorithm>
#include <utility>

#include "engine/aggregate/grouping.h"
#include "formats/serde/auto_serde.h"
#include "formats/serde/registry_serde.h"

namespace sluice::scan {
namespace {

using serde::Side;

bool covers(const std::vector<mask::MaskPtr>& masks, Side side) {
  return std::ranges::any_of(masks, [&](const auto& mask) { return mask->part(side).any(); });
}

Result<serde::ReadSerde> reader(const serde::Catalog& catalog, const std::string& topic, Side side,
                                schema::Style style, const std::vector<mask::MaskPtr>& masks) {
  serde::SerdePtr own = SLUICE_TRY(catalog.own(topic, side, style));
  const auto* const automatic = own->as_auto();
  if (masks.empty()) {
    serde::ReadSerde reading = SLUICE_TRY(catalog.reader(topic, side, style));
    if (reading.chosen || automatic == nullptr || !automatic->has_registry()) return reading;
    // Unlike `own`, this one fails a read whose registry is down.
    const serde::SerdeChoice by_registry{.serde = std::string(serde::registry_name)};
    const serde::Catalog framed = SLUICE_TRY(catalog.with(by_registry, by_registry));
    reading = SLUICE_TRY(framed.reader(topic, side, style));
    return serde::ReadSerde{std::make_shared<serde::AutoSerde>(std::move(reading.serde))};
  }
  // With nothing to hide and no registry, there is nothing to detect.
  if (automatic != nullptr && !automatic->has_registry() && !covers(masks, side))
    return serde::ReadSerde{serde::string_serde()};
  return serde::ReadSerde{std::move(own), automatic == nullptr};
}

}  // namespace

Result<Decoding> choose_decoding(const serde::Catalog& catalog, const std::string& topic,
                                 const query::Search& search, std::vector<mask::MaskPtr> masks) {
  const serde::Catalog chosen =
      SLUICE_TRY(catalog.with({.serde = search.key_serde}, {.serde = search.value_serde}));
  const auto in_style = [&](schema::Style style) -> Result<Decoding> {
    const auto key = SLUICE_TRY(reader(chosen, topic, Side::Key, style, masks));
    const auto value = SLUICE_TRY(reader(chosen, topic, Side::Value, style, masks));
    return Decoding{
        .serdes = {key.serde, value.serde}, .value_chosen = value.chosen, .key_chosen = key.chosen};
  };
  Decoding decoding = SLUICE_TRY(in_style({}));
  if (search.style() != schema::Style())
    decoding.shown = SLUICE_TRY(in_style(search.style())).serdes;
  if (masks.empty()) return decoding;

  serde::Serdes own;
  own.key = SLUICE_TRY(catalog.own(topic, Side::Key));
  own.value = SLUICE_TRY(catalog.own(topic, Side::Value));
  decoding.masking = std::make_shared<const mask::Masking>(std::move(masks), std::move(own));
  return decoding;
}

Result<> check_masks(const mask::Masking& masking, const query::Search& search,
                     const filter::CompiledFilter& filter) {
  SLUICE_TRY(masking.check(filter, search.key.has_value()));
  const auto grouping = SLUICE_TRY(aggregate::Grouping::parse(search.by, search.stats));
  for (std::size_t target = 0; target < grouping.targets.size(); ++target) {
    if (const auto checked = masking.check(grouping.targets[target]); !checked)
      return fail(checked.error().with(ErrorField::Member, grouping.member(target)));
  }
  for (const mask::MaskPtr& mask : masking.masks) {
    if (!search.latest || !mask->key.any()) continue;
    const Error refusal{
        Fault::Denied,
        formatted("finding each key's last record compares keys, which the mask \"{}\" hides",
                  mask->name)};
    return fail(refusal.with(ErrorField::Member, "latest"));
  }
  return {};
}

}  // namespace sluice::scan
