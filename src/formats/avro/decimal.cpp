#include "formats/avro/decimal.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include "base/core/strings.h"
#include "base/json/number.h"
#include "formats/avro/binary.h"

namespace sluice::avro {
namespace {

/// Each byte is worth just over 2.4 digits, and they are found nine at a time.
constexpr std::size_t max_digits = max_decimal_size * 5 / 2;

/// Past this many zeros after the point, an exponent takes their place.
constexpr std::int64_t most_zeros = 40;

using Digits = std::array<char, max_digits>;

bool is_negative(Bytes integer) {
  return !integer.empty() && static_cast<signed char>(integer.front()) < 0;
}

/// The decimal digits of the integer's absolute value, as a view of `room`.
std::string_view digits_of(Bytes integer, Digits& room) {
  const std::uint32_t flip = is_negative(integer) ? 0xFF : 0;
  std::array<std::uint32_t, max_decimal_size / 4> limbs;
  std::size_t count = (integer.size() + 3) / 4;
  std::fill_n(limbs.begin(), count, 0);
  std::uint32_t carry = flip & 1U;
  for (std::size_t at = 0; at < integer.size(); ++at) {
    carry += static_cast<std::uint8_t>(integer[integer.size() - 1 - at]) ^ flip;
    limbs[at / 4] |= (carry & 0xFFU) << (at % 4 * 8);
    carry >>= 8;
  }

  constexpr std::uint64_t billion = 1'000'000'000;
  char* const end = room.data() + room.size();
  char* first = end;
  while (count > 0) {
    std::uint64_t rest = 0;
    for (std::uint32_t& limb : std::span(limbs).first(count) | std::views::reverse) {
      rest = rest << 32 | limb;
      limb = static_cast<std::uint32_t>(rest / billion);
      rest %= billion;
    }
    while (count > 0 && limbs[count - 1] == 0) --count;
    for (int place = 0; place < 9 && (count > 0 || rest > 0); ++place, rest /= 10) {
      *--first = static_cast<char>('0' + rest % 10);
    }
  }
  if (first == end) *--first = '0';
  return {first, end};
}

}  // namespace

std::optional<StoredDecimal> read_big_decimal(Bytes bytes) {
  const char* at = bytes.data();
  const char* const end = at + bytes.size();
  StoredDecimal decimal;
  const bool sound = read_bytes(at, end, decimal.integer) && read_int(at, end, decimal.scale);
  if (!sound || at != end || decimal.integer.size() > max_decimal_size) return std::nullopt;
  return decimal;
}

void show_decimal(StoredDecimal decimal, schema::Writer& out) {
  Digits room;
  const std::string_view digits = digits_of(decimal.integer, room);
  if (is_negative(decimal.integer)) out.raw('-');
  const std::int64_t whole = std::ssize(digits) - decimal.scale;
  if (decimal.scale == 0) {
    out.raw(digits);
  } else if (decimal.scale < 0 || -whole > most_zeros) {
    out.raw(digits);
    out.raw(decimal.scale < 0 ? "e+" : "e");
    out.integer(-decimal.scale);
  } else if (whole > 0) {
    out.raw(digits.substr(0, whole));
    out.raw('.');
    out.raw(digits.substr(whole));
  } else {
    out.raw("0.");
    for (std::int64_t zero = whole; zero < 0; ++zero) out.raw('0');
    out.raw(digits);
  }
}

TypedDecimal::TypedDecimal(std::string_view text) {
  const json::NumberParts parts(text);
  digits.append(parts.whole).append(parts.fraction);
  digits.erase(0, digits.find_first_not_of('0'));
  negative = parts.negative && !digits.empty();
  // No scale is this large, so every larger exponent is refused in the same way.
  constexpr std::int64_t vast = std::int64_t{1} << 40;
  const std::int64_t exponent =
      parts.exponent.empty()
          ? 0
          : std::min(vast, parse_integer<std::int64_t>(parts.exponent).value_or(vast));
  scale = std::ssize(parts.fraction) + (parts.negative_exponent ? exponent : -exponent);
}

bool TypedDecimal::rescale(std::int64_t to, std::size_t most_digits) {
  if (!digits.empty()) {
    const std::int64_t size = std::ssize(digits) + to - scale;
    const auto needed = static_cast<std::int64_t>(digits.find_last_not_of('0') + 1);
    if (size < needed || std::cmp_greater(size, std::min(most_digits, max_digits))) return false;
    digits.resize(size, '0');
  }
  scale = to;
  return true;
}

std::optional<std::string> TypedDecimal::integer() const {
  if (digits.size() > max_digits) return std::nullopt;
  // Lowest byte first. A negative number is built by subtracting, and so needs no negating after.
  std::string bytes;
  int top = 0;
  for (const char digit : digits) {
    int carry = negative ? '0' - digit : digit - '0';
    for (char& byte : bytes) {
      carry += static_cast<std::uint8_t>(byte) * 10;
      byte = static_cast<char>(carry);
      carry >>= 8;
    }
    top = top * 10 + carry;
    if (top != static_cast<std::int8_t>(top)) {
      bytes += static_cast<char>(top);
      top >>= 8;
    }
  }
  bytes += static_cast<char>(top);
  if (bytes.size() > max_decimal_size) return std::nullopt;
  std::ranges::reverse(bytes);
  return bytes;
}

}  // namespace sluice::avro
