#pragma once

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

}  // namespace sluice::client
