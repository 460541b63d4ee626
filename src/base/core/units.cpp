#include "base/core/units.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "base/core/strings.h"

namespace sluice {
namespace {

struct Unit {
  std::string_view name;
  double worth;
};

constexpr Unit duration_units[] = {{"ms", 1},    {"s", 1e3},   {"m", 6e4},   {"min", 6e4},
                                   {"h", 3.6e6}, {"d", 864e5}, {"w", 6048e5}};
constexpr Unit size_units[] = {{"", 1},       {"b", 1},    {"k", 1e3},         {"kb", 1e3},
                               {"kib", 1024}, {"m", 1e6},  {"mb", 1e6},        {"mib", 1048576},
                               {"g", 1e9},    {"gb", 1e9}, {"gib", 1073741824}};

/// A century, which leaves room to add a duration to any clock.
constexpr double longest_ms = 100 * 365.25 * 864e5;
constexpr double largest_size = 1e18;

std::string_view take_while(std::string_view& text, std::string_view characters) {
  const auto taken = text.substr(0, text.find_first_not_of(characters));
  text = trim(text.substr(taken.size()));
  return taken;
}

/// Takes one number and its unit from the front of lower-case `text`.
std::optional<double> take_quantity(std::string_view& text, std::span<const Unit> units) {
  const auto digits = take_while(text, "0123456789.");
  const auto unit =
      std::ranges::find(units, take_while(text, "abcdefghijklmnopqrstuvwxyz"), &Unit::name);
  double number = 0;
  const char* const end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, number);
  if (error != std::errc() || stop != end || unit == units.end()) return std::nullopt;
  return number * unit->worth;
}

}  // namespace

Result<std::chrono::milliseconds> parse_duration(std::string_view text) {
  std::string lower = ascii_lower(trim(text));
  if (lower.find_first_not_of("0123456789.") == std::string::npos) lower += 's';
  double total = 0;
  for (std::string_view rest = lower; !rest.empty();) {
    const auto part = take_quantity(rest, duration_units);
    if (!part) return fail(Fault::Invalid, "expected a duration such as 500ms, 30s, 15m, 2h or 7d");
    total += *part;
  }
  if (total > longest_ms) return fail(Fault::Invalid, "the duration is longer than a century");
  return std::chrono::milliseconds(std::llround(total));
}

Result<std::uint64_t> parse_size(std::string_view text) {
  const std::string lower = ascii_lower(trim(text));
  std::string_view rest = lower;
  const auto size = take_quantity(rest, size_units);
  if (!size || !rest.empty() || *size > largest_size) {
    return fail(Fault::Invalid, "expected a size such as 500kB, 10MB or 1GiB");
  }
  return static_cast<std::uint64_t>(std::llround(*size));
}

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < 1000) return formatted("{} B", bytes);
  std::string_view prefixes = "kMGTPE";
  double size = static_cast<double>(bytes) / 1000;
  while (size >= 999.95) {
    size /= 1000;
    prefixes.remove_prefix(1);
  }
  return formatted("{:.1f} {}B", size, prefixes.front());
}

}  // namespace sluice
