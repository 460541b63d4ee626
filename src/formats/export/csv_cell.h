#pragma once

#include <string_view>

// The conventions that `read --output csv` writes and `produce --input csv` undoes.

namespace sluice::exports {

/// What a CSV cell starts with when it is the Base64 of bytes that are not UTF-8.
inline constexpr std::string_view binary_cell_mark = "base64:";

/// Whether a CSV cell is written with a `'` in front, which reading takes off again. That keeps a
/// spreadsheet from running it as a formula, and text from being taken for Base64.
bool needs_formula_guard(std::string_view cell);

}  // namespace sluice::exports
