#include "base/json/decimal.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/core/strings.h"
#include "base/json/number.h"

namespace sluice::json {
namespace {

constexpr __int128 ten_to_18 = 1'000'000'000'000'000'000;
constexpr __int128 ten_to_36 = ten_to_18 * ten_to_18;
constexpr __int128 ten_to_37 = ten_to_36 * 10;

}  // namespace

bool Decimal::has_room() const { return magnitude() < ten_to_36; }

void Decimal::add_digit(Wide digit) {
  digits_ = digits_ * 10 + digit;
  --exponent_;
}

void Decimal::drop_digit() {
  digits_ /= 10;
  ++exponent_;
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const NumberParts parts(text);
  const auto exponent = parts.exponent.empty() ? 0 : parse_integer<std::int32_t>(parts.exponent);
  if (!exponent) return std::nullopt;

  Decimal value(0, std::ssize(parts.whole) + (parts.negative_exponent ? -*exponent : *exponent));
  for (const std::string_view digits : {parts.whole, parts.fraction}) {
    for (const char digit : digits) {
      if (!value.has_room()) break;
      value.add_digit(digit - '0');
    }
  }
  if (parts.negative) value.digits_ = -value.digits_;
  return value;
}

Decimal Decimal::operator+(Decimal other) const {
  if (digits_ == 0) return other;
  if (other.digits_ == 0) return *this;
  Decimal sum = *this;
  if (sum.exponent_ < other.exponent_) std::swap(sum, other);
  while (sum.exponent_ > other.exponent_ && sum.has_room()) sum.add_digit(0);
  while (sum.exponent_ > other.exponent_ && other.digits_ != 0) other.drop_digit();
  sum.digits_ += other.digits_;
  if (sum.magnitude() >= ten_to_37) sum.drop_digit();
  return sum;
}

Decimal Decimal::operator-(Decimal other) const {
  return *this + Decimal(-other.digits_, other.exponent_);
}

Decimal Decimal::operator*(Decimal other) const {
  Decimal self = *this;
  Decimal product;
  while (__builtin_mul_overflow(self.digits_, other.digits_, &product.digits_)) {
    (self.magnitude() > other.magnitude() ? self : other).drop_digit();
  }
  product.exponent_ = self.exponent_ + other.exponent_;
  while (product.digits_ >= ten_to_37 || product.digits_ <= -ten_to_37) product.drop_digit();
  return product;
}

Decimal Decimal::operator/(std::int64_t count) const {
  Decimal quotient(digits_ / count, exponent_);
  for (Wide rest = digits_ % count; rest != 0 && quotient.has_room(); rest = rest * 10 % count) {
    quotient.add_digit(rest * 10 / count);
  }
  return quotient;
}

Decimal Decimal::square_root() const {
  if (digits_ == 0) return {};
  Decimal square = *this;
  while (square.has_room()) square.add_digit(0);
  if (square.exponent_ % 2 != 0) square.add_digit(0);
  // Newton's method, from above.
  auto root = static_cast<Wide>(std::sqrt(static_cast<double>(square.digits_)) * (1 + 1e-12));
  while (root * root > square.digits_) root = (root + square.digits_ / root) / 2;
  return {root, square.exponent_ / 2};
}

std::string_view Decimal::write(Text& text) const {
  constexpr std::int64_t most_whole_digits = 40;
  constexpr std::int64_t most_leading_zeros = 6;

  Decimal value = digits_ == 0 ? Decimal() : *this;
  while (value.digits_ != 0 && value.digits_ % 10 == 0) value.drop_digit();
  Text buffer;
  const std::string_view digits(buffer.data(),
                                std::to_chars(buffer.begin(), buffer.end(), value.magnitude()).ptr);
  const std::int64_t point = std::ssize(digits) + value.exponent_;

  char* out = text.data();
  const auto put = [&out](std::string_view part) { out = std::ranges::copy(part, out).out; };
  if (value.digits_ < 0) put("-");
  if (point > most_whole_digits || point < -most_leading_zeros) {
    put(digits);
    put("e");
    out = std::to_chars(out, text.end(), value.exponent_).ptr;
  } else if (value.exponent_ >= 0) {
    put(digits);
    out = std::fill_n(out, value.exponent_, '0');
  } else if (point > 0) {
    put(digits.substr(0, point));
    put(".");
    put(digits.substr(point));
  } else {
    put("0.");
    out = std::fill_n(out, -point, '0');
    put(digits);
  }
  return {text.data(), out};
}

}  // namespace sluice::json
