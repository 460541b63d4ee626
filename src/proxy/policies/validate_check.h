#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "formats/registry/registry.h"
#include "formats/schema/codec.h"

namespace sluice::proxy {

/// Checks keys or values, on one thread at a time. A refusal names the field and the cause, and
/// holds no record content.
using FormatValidator = std::move_only_function<Result<>(Bytes bytes)>;

/// A format that keys or values must have, as a maker of its validators. Any thread may call it.
using RequiredFormat = std::function<FormatValidator()>;

/// Well-formed JSON in UTF-8.
RequiredFormat json_format();

/// `file` is `FILE.avsc`, `FILE.proto[:Message]`, or a JSON Schema's `FILE.json`.
Result<RequiredFormat> file_format(const std::string& file,
                                   const std::vector<std::string>& proto_paths);

/// The format of what follows a record's schema id. `references` are all that `schema` refers to.
Result<RequiredFormat> registered_format(const registry::RegisteredSchema& schema,
                                         std::span<const schema::SchemaSource> references);

}  // namespace sluice::proxy
