#include "engine/index/plain_number.h"

#include <algorithm>
#include <cstdint>

#include "base/json/number.h"
#include "sluice/format.h"

namespace sluice::index {

std::string plain_number(std::string_view number) {
  // No text has enough digits to make up for the difference between these two.
  constexpr std::int64_t largest_exponent = 100'000'000'000'000'000;
  constexpr std::int64_t furthest_place = largest_exponent / 100;

  const json::NumberParts parts(number);
  std::string digits = std::string(parts.whole).append(parts.fraction);
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) return "0";
  digits.erase(digits.find_last_not_of('0') + 1).erase(0, first);

  std::int64_t exponent = 0;
  for (const char digit : parts.exponent)
    exponent = std::min(exponent * 10 + (digit - '0'), largest_exponent);
  // How many places before the point the first digit stands.
  const std::int64_t place = std::ssize(parts.whole) - static_cast<std::int64_t>(first) +
                             (parts.negative_exponent ? -exponent : exponent);
  const auto distance = static_cast<std::size_t>(std::min(std::abs(place), furthest_place));
  if (distance > most_plain_places) return formatted("{}e{}", digits, distance);
  if (place <= 0) return '.' + digits.insert(0, distance, '0');
  if (distance < digits.size()) return digits.insert(distance, 1, '.');
  return digits.append(distance - digits.size(), '0');
}

}  // namespace sluice::index
