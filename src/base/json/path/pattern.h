#pragma once

#include <string_view>

#include "base/text/regex.h"
#include "sluice/result.h"

namespace sluice::json::path {

/// Compiles the pattern of `match()` or `search()`, in which case matters and, as RFC 9485 has it,
/// a dot is anything but a line feed or a carriage return.
Result<text::Regex> compile_pattern(std::string_view pattern, bool whole_text);

}  // namespace sluice::json::path
