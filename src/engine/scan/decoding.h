#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/mask/mask.h"
#include "engine/scan/request.h"
#include "formats/serde/catalog.h"
#include "sluice/result.h"

namespace sluice::scan {

/// How `search` decodes a topic for a reader whom `masks` bind. A side with no serde gets a
/// `serde::AutoSerde` if there is a registry. Masks run on what the topic's own serde decodes: the
/// one that `catalog` configures, else the registry's for a record in its framing, else text. With
/// masks, a registry that is down does not refuse the read.
Result<Decoding> choose_decoding(const serde::Catalog& catalog, const std::string& topic,
                                 const query::Search& search,
                                 std::vector<mask::MaskPtr> masks = {});

/// Refuses a search that filters, groups or adds up by what `masking` hides. The error's
/// `ErrorField::Member` is the part of the search that is at fault, such as "by[0]".
Result<> check_masks(const mask::Masking& masking, const query::Search& search,
                     const filter::CompiledFilter& filter);

}  // namespace sluice::scan
