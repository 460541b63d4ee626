#include "base/json/grammar.h"

#include <charconv>
#include <cstdint>

#include "base/text/utf8.h"

namespace sluice::json {
namespace {

constexpr std::size_t unit_digits = 4;
constexpr char32_t first_high = 0xD800;
constexpr char32_t first_low = 0xDC00;

std::optional<char32_t> take_unit(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix) || text.size() < prefix.size() + unit_digits) return std::nullopt;
  const char* const digits = text.data() + prefix.size();
  std::uint16_t unit = 0;
  if (std::from_chars(digits, digits + unit_digits, unit, 16).ptr != digits + unit_digits) {
    return std::nullopt;
  }
  text.remove_prefix(prefix.size() + unit_digits);
  return unit;
}

}  // namespace

std::optional<char32_t> take_escape(std::string_view& text) {
  constexpr std::string_view letters = "\"\\/bfnrt";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  if (text.empty()) return std::nullopt;
  if (const std::size_t at = letters.find(text.front()); at != std::string_view::npos) {
    text.remove_prefix(1);
    return static_cast<char32_t>(meanings[at]);
  }

  const auto high = take_unit(text, "u");
  if (!high || *high < first_high || *high >= first_low) return high;
  std::string_view rest = text;
  const auto low = take_unit(rest, "\\u");
  if (!low || *low < first_low || !is_surrogate(*low)) return high;
  text = rest;
  return 0x10000 + ((*high - first_high) << 10U) + (*low - first_low);
}

bool append_unescaped(std::string& out, std::string_view content) {
  while (true) {
    const std::size_t plain = content.find('\\');
    out.append(content.substr(0, plain));
    if (plain == std::string_view::npos) return true;
    content.remove_prefix(plain + 1);
    const auto character = take_escape(content);
    if (!character) return false;
    text::append_utf8(out, is_surrogate(*character) ? text::replacement_character : *character);
  }
}

}  // namespace sluice::json
