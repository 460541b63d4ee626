#pragma once

#include <optional>
#include <string_view>

namespace sluice {

/// A view of bytes that someone else owns. It need not be text.
using Bytes = std::string_view;

/// Kafka tells null from empty in keys, values and header values.
using NullableBytes = std::optional<Bytes>;

}  // namespace sluice
