#pragma once

#include <span>

#include "codec/codec.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

/// The codec of JSON text under `schema`. Both ways it drops the white space, and only writing
/// validates. A `$ref` can reach `references` by their names, and nothing else outside the schema.
Result<codec::CodecPtr> compile(const codec::Source& schema,
                                std::span<const codec::Source> references = {});

/// The codec of the schema that everything fits. Reading needs no other.
const codec::CodecPtr& any_json();

}  // namespace sluice::jsonschema
