#pragma once

#include <string_view>

// The log of a command that keeps running. It goes to standard error, a line for each message, with
// control characters made visible. Any thread may write. A message never holds a filter's text,
// record content or a secret.

namespace sluice::logging {

void info(std::string_view message);
void warn(std::string_view message);
void error(std::string_view message);

}  // namespace sluice::logging
