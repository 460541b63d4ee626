#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sluice::index {

/// A number whose first digit is further than this from the point keeps an exponent.
inline constexpr std::size_t most_plain_places = 40;

/// One spelling for all the numbers that equal `number`, less its sign: `19.9` for `1990e-2`, `7`
/// for `007.0`, and `.5` for `0.50`. `number` has to pass `json::spells_number`.
std::string plain_number(std::string_view number);

}  // namespace sluice::index
