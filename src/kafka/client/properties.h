#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/result.h"

namespace sluice::client {

/// One setting as the user gave it. `value` may be a secret.
struct Property {
  std::string name;
  std::string value;
  /// Where it was written, for errors: "client.properties, line 3" or "-X".
  std::string origin;
  /// Where to look for a relative path in `value` that is not in the working directory.
  std::string directory;
};

/// Reads a librdkafka or kcat file, or a Java properties file, in the order written. `text` is
/// UTF-8 with LF line ends; `path` names it in errors.
///
/// Java reads a backslash as an escape, and librdkafka as itself, so each property is read the way
/// of the client that knows it. A password that both know follows the file, which is Java's when
/// it has a name or syntax that only Java knows, and no name that only librdkafka knows. Java
/// ignores an application's own properties, so those are left out of a Java file's.
Result<std::vector<Property>> parse_properties(std::string_view text, const std::string& path);

Result<std::vector<Property>> read_properties_file(const std::string& path);

struct JaasModule {
  /// The class, without its package: "ScramLoginModule".
  std::string name;
  std::map<std::string, std::string> options;
};

/// Reads the value of `sasl.jaas.config`: `MODULE FLAG NAME=VALUE ... ;`. An error repeats none of
/// it.
Result<JaasModule> parse_jaas(std::string_view text);

// Which client knows which property.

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
