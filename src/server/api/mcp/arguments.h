#pragma once

#include <span>
#include <string_view>

#include "base/json/build.h"

namespace sluice::server {

/// The JSON Schema of a tool that takes these arguments, each of which has to be in the table.
json::Object input_schema(std::span<const std::string_view> names);

}  // namespace sluice::server
