#pragma once

#include <span>

#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

/// The codec of JSON text under `schema`. Reading and writing drop white space, and only writing
/// validates. A `$ref` can reach `references` by their names, and nothing else outside the schema.
Result<schema::CodecPtr> compile(const schema::SchemaSource& schema,
                                 std::span<const schema::SchemaSource> references = {});

/// The codec of the schema that everything fits. Reading does not validate, so it uses this.
const schema::CodecPtr& any_json();

}  // namespace sluice::jsonschema
