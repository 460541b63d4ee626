#pragma once

#include <string>
#include <string_view>

#include "sluice/result.h"

// Which client knows which property.

namespace sluice::client {

bool is_java_property(std::string_view name);
/// Whether the linked librdkafka lists the name, with or without kcat's prefix "topic.".
bool is_librdkafka_property(std::string_view name);
bool is_registry_property(std::string_view name);
bool is_known_property(std::string_view name);

/// Whether an unknown name was probably meant for a Kafka client: it is near a known name, or
/// among those that secure a connection.
bool resembles_property(std::string_view name);

/// Refuses an unknown name and suggests the near one. What does not look like a name is not
/// repeated, as it may be a stray piece of a password or a key.
std::unexpected<Error> unknown_property(std::string_view name);

/// Whether librdkafka takes this value. The error gives the range, and not the value.
Result<> check_librdkafka_value(const std::string& name, const std::string& value);

}  // namespace sluice::client
