#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

/// `text` without ASCII white space at either end.
std::string_view trim(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);

/// The decimal integer that all of `text` spells, if it fits.
template <std::integral T>
std::optional<T> parse_integer(std::string_view text) {
  T value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

/// Whether `name` fits a shell pattern with `*`, `?` and `[...]`.
bool glob_matches(const std::string& pattern, const std::string& name);
bool is_glob(std::string_view pattern);

}  // namespace sluice
