#pragma once

#include <string>
#include <vector>

#include "base/json/path/syntax.h"

namespace sluice::json::path {

/// See `Path::required_literals`.
std::vector<std::string> required_literals(const Query& query);

}  // namespace sluice::json::path
