#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sluice {

/// The name in `known` that `typed` most likely misspells, if one is close. Case is ignored, and
/// `.`, `_` and `-` count as the same.
std::optional<std::string> near_name(std::string_view typed, std::span<const std::string> known);

/// Whether `typed` is `name` with at most one letter added, dropped, changed or swapped. Case and
/// separators are ignored as in `near_name`. Names that differ in their digits are different names.
bool is_typo_of(std::string_view typed, std::string_view name);

}  // namespace sluice
