#include "base/core/spelling.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <vector>

#include "base/core/ascii.h"
#include "base/core/strings.h"

namespace sluice {
namespace {

std::string normalized(std::string_view name) {
  std::string out = ascii_lower(name);
  std::ranges::replace_if(out, [](char c) { return c == '_' || c == '-'; }, '.');
  return out;
}

/// How many insertions, deletions, changes and swaps of neighbours turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> near_name(std::string_view typed, std::span<const std::string> known) {
  const std::string wanted = normalized(typed);
  std::size_t too_far = wanted.size() < 6 ? 2 : 3;
  std::optional<std::string> nearest;
  for (const std::string& name : known) {
    if (wanted.size() >= name.size() + too_far) continue;
    const std::size_t distance = edit_distance(wanted, normalized(name));
    if (distance < too_far) {
      too_far = distance;
      nearest = name;
    }
  }
  return nearest;
}

bool is_typo_of(std::string_view typed, std::string_view name) {
  const auto digits = std::views::filter(is_digit);
  return std::ranges::equal(typed | digits, name | digits) &&
         edit_distance(normalized(typed), normalized(name)) <= 1;
}

}  // namespace sluice
