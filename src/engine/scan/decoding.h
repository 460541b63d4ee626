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

/// The serdes that a reader names, in place of the topic's own.
struct SerdeOverrides {
  std::optional<std::string> key_serde;
  std::optional<std::string> value_serde;
  schema::Style style;
};

/// How a reader whom `masks` bind, and who may be bound by none, reads a topic. A side with no
/// serde gets a `serde::Detector` if there is a registry. Masks run on what the topic's own serde
/// decodes: the one that `catalog` configures, else the registry's for a record in its framing,
/// else text. With masks, a registry that is down does not refuse the read.
Result<Decoding> choose_decoding(const serde::Catalog& catalog, const std::string& topic,
                                 const SerdeOverrides& asked,
                                 std::vector<mask::MaskPtr> masks = {});

}  // namespace sluice::scan
