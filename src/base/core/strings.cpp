#include "base/core/strings.h"

#include <fnmatch.h>

namespace sluice {
namespace {

std::string shift_letters(std::string_view text, char from, char to) {
  std::string shifted(text);
  for (char& c : shifted) {
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  }
  return shifted;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n\f\v";
  const auto first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const auto at = text.find(separator);
    pieces.push_back(text.substr(0, at));
    if (at == std::string_view::npos) return pieces;
    text.remove_prefix(at + 1);
  }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string joined;
  for (const auto& piece : pieces) {
    if (&piece != pieces.data()) joined += separator;
    joined += piece;
  }
  return joined;
}

std::string ascii_lower(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string ascii_upper(std::string_view text) { return shift_letters(text, 'a', 'A'); }

bool glob_matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool is_glob(std::string_view pattern) {
  return pattern.find_first_of("*?[") != std::string_view::npos;
}

}  // namespace sluice
