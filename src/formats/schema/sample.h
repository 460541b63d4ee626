#pragma once

#include <optional>
#include <string>

#include "formats/schema/codec.h"

namespace sluice::schema {

/// A JSON document to start typing from: the fullest of a few tries that `codec` encodes, or else
/// the fullest. Nothing when no document of a modest size and depth has the schema's shape.
std::optional<std::string> sample_of(const Codec& codec);

}  // namespace sluice::schema
