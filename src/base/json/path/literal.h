#pragma once

#include "base/json/path/scanner.h"
#include "base/json/path/syntax.h"
#include "sluice/result.h"

namespace sluice::json::path {

/// Reads a string, a number, `true`, `false`, `null`, or an array of these.
Result<Literal> take_literal(Scanner& scanner);

}  // namespace sluice::json::path
