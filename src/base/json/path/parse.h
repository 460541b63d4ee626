#pragma once

#include <string_view>

#include "base/json/path/syntax.h"
#include "sluice/result.h"

namespace sluice::json::path {

/// The tree owns everything that it needs of `text`.
Result<Syntax> parse(std::string_view text);

}  // namespace sluice::json::path
