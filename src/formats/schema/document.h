#pragma once

#include <string_view>

#include "base/json/node.h"
#include "base/json/parser.h"
#include "sluice/result.h"

namespace sluice::schema {

/// Parses JSON that a person wrote: a schema, or a value to send. A refusal gives the line and
/// column of the first mistake, and none of the text. Its `ErrorField::Cause` is the mistake
/// without the position. The node lasts until `parser`'s next call.
Result<json::Node> parse_document(std::string_view text, json::Parser& parser);

}  // namespace sluice::schema
