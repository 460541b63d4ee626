#pragma once

#include <string_view>

#include "json/node.h"
#include "json/parser.h"
#include "sluice/result.h"

namespace sluice::codec {

/// Parses JSON that a person wrote: a schema, or a value to send. A refusal gives the line and
/// column of the first mistake, and none of the text. The node ends with `parser`'s next call.
Result<json::Node> parse_document(std::string_view text, json::Parser& parser);

}  // namespace sluice::codec
