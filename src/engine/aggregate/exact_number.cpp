#include "engine/aggregate/exact_number.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "base/core/strings.h"
#include "base/json/number.h"
#include "engine/spill/packing.h"
#include "sluice/format.h"

namespace sluice::aggregate {
namespace {

enum class Sign : char { Negative, Zero, Positive };

void invert(std::ranges::range auto&& bytes) {
  for (char& byte : bytes) byte = static_cast<char>(~byte);
}

}  // namespace

std::optional<ExactNumber> ExactNumber::parse(std::string_view text) {
  constexpr std::int32_t largest_exponent = 99'999'999;
  const json::NumberParts parts(text);
  const auto exponent = parts.exponent.empty() ? 0 : parse_integer<std::int32_t>(parts.exponent);
  if (!parts.valid || !exponent || *exponent > largest_exponent) return std::nullopt;
  return of(parts.negative, std::string(parts.whole).append(parts.fraction),
            static_cast<std::int32_t>(parts.whole.size()) +
                (parts.negative_exponent ? -*exponent : *exponent));
}

ExactNumber ExactNumber::of(bool negative, std::string digits, std::int32_t point) {
  const std::size_t zeros = digits.find_first_not_of('0');
  if (zeros == std::string::npos) return {};
  digits.erase(digits.find_last_not_of('0') + 1).erase(0, zeros);
  return {negative, std::move(digits), point - static_cast<std::int32_t>(zeros)};
}

std::string ExactNumber::text() const {
  constexpr std::int32_t most_zeros = 60;
  if (digits.empty()) return "0";
  const auto size = static_cast<std::int32_t>(digits.size());
  std::string shown = digits;
  if (point < -most_zeros || point > size + most_zeros) {
    if (size > 1) shown.insert(1, 1, '.');
    shown += formatted("e{}", point - 1);
  } else if (point <= 0) {
    shown.insert(0, "0." + std::string(-point, '0'));
  } else if (point < size) {
    shown.insert(point, 1, '.');
  } else {
    shown.append(point - size, '0');
  }
  return negative ? '-' + shown : shown;
}

ExactNumber ExactNumber::divided_by(std::uint64_t count) const {
  constexpr std::int32_t significant = 20;
  // A count has up to 20 digits, and one more decides the rounding.
  std::string quotient = digits;
  quotient.resize(std::max(point, 0) + 2 * significant + 1, '0');
  unsigned __int128 rest = 0;
  for (char& digit : quotient) {
    rest = rest * 10 + static_cast<unsigned>(digit - '0');
    digit = static_cast<char>('0' + static_cast<int>(rest / count));
    rest %= count;
  }
  ExactNumber whole = of(negative, std::move(quotient), point);
  const auto kept = static_cast<std::size_t>(std::max(significant, whole.point));
  if (whole.digits.size() <= kept) return whole;
  std::string rounded = '0' + whole.digits.substr(0, kept);
  if (whole.digits[kept] >= '5') {
    rounded.erase(rounded.find_last_not_of('9') + 1);
    ++rounded.back();
  }
  return of(negative, std::move(rounded), whole.point + 1);
}

void ExactNumber::pack(std::string& out) const {
  spill::pack(out, digits.empty() ? Sign::Zero : negative ? Sign::Negative : Sign::Positive);
  if (digits.empty()) return;
  const std::size_t start = out.size();
  spill::pack_ordered(out, point);
  out += digits;
  out += '\0';
  if (negative) invert(out | std::views::drop(start));
}

ExactNumber ExactNumber::unpack(Bytes& bytes) {
  const auto sign = spill::unpack<Sign>(bytes);
  if (sign == Sign::Zero) return {};
  ExactNumber number{.negative = sign == Sign::Negative};
  number.point = spill::unpack_ordered<std::int32_t>(bytes);
  number.digits = bytes.substr(0, bytes.find(number.negative ? '\xFF' : '\0'));
  bytes.remove_prefix(number.digits.size() + 1);
  if (number.negative) {
    number.point = ~number.point;
    invert(number.digits);
  }
  return number;
}

ExactNumber ExactSum::total() const {
  constexpr std::int64_t base = 1'000'000'000'000'000'000;
  if (limbs_.empty()) return {};
  const std::int32_t lowest = limbs_.begin()->first;
  // Two more places take the carries.
  const std::int32_t highest = limbs_.rbegin()->first + 2;
  // A carry that is still negative at the top shows that the sum is, so its negation is summed.
  for (bool negative = false;; negative = true) {
    std::vector<std::int64_t> settled;
    __int128 carry = 0;
    for (std::int32_t place = lowest; place <= highest; ++place) {
      if (const auto limb = limbs_.find(place); limb != limbs_.end())
        carry += negative ? -limb->second : limb->second;
      settled.push_back(static_cast<std::int64_t>((carry % base + base) % base));
      carry = (carry - settled.back()) / base;
    }
    if (carry < 0) continue;
    std::string digits;
    for (const std::int64_t limb : std::views::reverse(settled))
      digits += formatted("{:018}", limb);
    return ExactNumber::of(negative, std::move(digits),
                           (highest + 1) * limb_digits - fraction_digits);
  }
}

}  // namespace sluice::aggregate
