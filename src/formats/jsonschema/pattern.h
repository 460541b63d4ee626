#pragma once

#include <string_view>

#include "base/text/regex.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

/// Compiles a case-sensitive ECMA-262 pattern over code points. Syntax that PCRE2 would read
/// differently is rewritten or refused.
Result<text::Regex> compile_pattern(std::string_view pattern);

}  // namespace sluice::jsonschema
