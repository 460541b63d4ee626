#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/ascii.h"
#include "base/json/node.h"

namespace sluice::json {

// The small rules that JSON and JSONPath share.

constexpr bool is_blank(char c) {
  return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

/// Removes the digits at the front of `text` and gives them.
constexpr std::string_view take_digits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && is_digit(text[size])) ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

/// Removes `c` from the front of `text`, if it is there.
constexpr bool take(std::string_view& text, char c) {
  if (text.empty() || text.front() != c) return false;
  text.remove_prefix(1);
  return true;
}

/// Removes a JSON number from the front of `text`. After a failure `text` is at the fault.
constexpr bool take_number(std::string_view& text) {
  take(text, '-');
  if (!take(text, '0') && take_digits(text).empty()) return false;
  if (text.empty()) return true;
  if (take(text, '.') && take_digits(text).empty()) return false;
  if (!take(text, 'e') && !take(text, 'E')) return true;
  if (!take(text, '-')) take(text, '+');
  return !take_digits(text).empty();
}

/// Removes from the front of `text` one of JSON's escapes, whose backslash is already gone, and
/// gives the character. A surrogate pair is one escape, and a lone surrogate is given as it is.
std::optional<char32_t> take_escape(std::string_view& text);

/// Appends the value of a string's content, which is never longer than the content. False if an
/// escape is wrong.
bool append_unescaped(std::string& out, std::string_view content);

/// The kind of the number, `true`, `false` or `null` that starts with `first`.
constexpr Kind kind_of_bare(char first) {
  return first <= '9' ? Kind::Number : first == 'n' ? Kind::Null : Kind::Boolean;
}

constexpr bool is_surrogate(char32_t code_point) {
  return code_point >= 0xD800 && code_point <= 0xDFFF;
}

}  // namespace sluice::json
