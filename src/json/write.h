#pragma once

#include <string>
#include <string_view>

#include "json/node.h"
#include "json/parser.h"

namespace sluice::json {

/// Appends any bytes as a quoted JSON string in valid UTF-8. Ill-formed bytes become U+FFFD, and
/// whatever a terminal would act on (`text::is_control`) is escaped.
void append_string(std::string& out, std::string_view text);

/// Appends `node` as JSON with no white space between tokens. Numbers keep their digits, and the
/// strings inside a container keep their escapes.
void append_compact(std::string& out, Node node);

/// When `text` is a JSON object or array within the depth limit, appends it on one line with its
/// digits untouched and its controls escaped. Otherwise returns false and leaves `out` as it was.
/// It ends the nodes that `parser` gave before.
bool append_embedded(std::string& out, std::string_view text, Parser& parser);

}  // namespace sluice::json
