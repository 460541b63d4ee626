#pragma once

// Reads the JSON answers of Confluent's REST API. A body of any other form gives nothing.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/registry/registry.h"

namespace sluice::registry {

struct SchemaAnswer {
  RegisteredSchema schema;
  /// False for a format that some registries also hold, such as XML Schema.
  bool has_known_type = true;
};

std::optional<SchemaAnswer> read_schema(std::string_view body);
/// The write rules in a subject's configuration.
std::optional<std::vector<WriteRule>> read_configured_rules(std::string_view body);
std::optional<std::vector<std::string>> read_names(std::string_view body);
std::optional<std::vector<std::int32_t>> read_numbers(std::string_view body);
std::optional<std::int32_t> read_error_code(std::string_view body);

/// "AVRO", "PROTOBUF" or "JSON".
std::string_view type_name(SchemaType type);

}  // namespace sluice::registry
