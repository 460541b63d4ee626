#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sluice {

/// The name in `known` that `typed` most likely misspells, if one is close. Case is ignored, and
/// `.`, `_` and `-` count as the same.
std::optional<std::string> near_name(std::string_view typed, std::span<const std::string> known);

}  // namespace sluice
