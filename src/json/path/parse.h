#pragma once

#include <string_view>

#include "base/result.h"
#include "json/path/syntax.h"

namespace sluice::json::path {

/// The tree owns everything that it needs of `text`.
Result<Syntax> parse(std::string_view text);

}  // namespace sluice::json::path
