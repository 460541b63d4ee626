#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::filter {

/// Overwrites `out` with `text`, with each of JSON's escapes as the character that it stands for
/// and U+FFFD for a lone surrogate. Any other backslash stays. When `origins` is given, it gets the
/// place in `text` that each byte of `out` came from, and then the end of `text`.
void unescape(std::string_view text, std::string& out, std::vector<std::size_t>* origins = nullptr);

}  // namespace sluice::filter
