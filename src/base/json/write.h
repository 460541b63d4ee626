#pragma once

#include <string>
#include <string_view>

#include "base/json/node.h"

namespace sluice::json {

/// Appends any bytes as a quoted JSON string in valid UTF-8. Ill-formed bytes become U+FFFD, and
/// whatever a terminal would act on (`text::is_control`) is escaped.
void append_string(std::string& out, std::string_view text);

/// Appends `node` as JSON with no white space between tokens. Numbers keep their digits, and the
/// strings inside a container keep their escapes.
void append_compact(std::string& out, Node node);

/// Appends an object or array on one line, with its digits untouched and its controls escaped.
void append_embedded(std::string& out, Node container);

}  // namespace sluice::json
