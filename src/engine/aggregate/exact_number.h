#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

namespace sluice::aggregate {

/// A decimal number with any number of digits: 0.`digits` times ten to the `point`. Each value has
/// one form. Zero has no digits.
struct ExactNumber {
  /// Nothing if `text` spells no number, or its exponent has more than eight digits.
  static std::optional<ExactNumber> parse(std::string_view text);
  /// The number with these digits, which may have zeros at either end.
  static ExactNumber of(bool negative, std::string digits, std::int32_t point);

  /// A JSON number. It has an exponent only if it would otherwise need very many zeros.
  [[nodiscard]] std::string text() const;

  /// Rounded to 20 significant digits, or to a whole number if that has more.
  [[nodiscard]] ExactNumber divided_by(std::uint64_t count) const;

  /// Appends bytes that sort as the numbers do, and that mark their own end.
  void pack(std::string& out) const;
  static ExactNumber unpack(Bytes& bytes);

  bool negative = false;
  std::string digits;
  std::int32_t point = 0;
};

/// Adds numbers exactly. Each is cut into limbs of 18 digits at fixed places, so the limbs of one
/// place add up as integers, in any order and on any thread. The carries wait until the end.
class ExactSum {
 public:
  /// It takes no number with a digit that is further than this from the decimal point.
  static constexpr std::int32_t furthest_digit = 10000;

  [[nodiscard]] static bool takes(const ExactNumber& number) {
    return number.point <= furthest_digit &&
           std::ssize(number.digits) - number.point <= furthest_digit;
  }

  /// Calls `visit(place, limb)` for each of the number's limbs, and at least once.
  static void cut(const ExactNumber& number, const auto& visit) {
    std::int32_t place = place_of(number.point - 1);
    std::int32_t lowest = place * limb_digits - fraction_digits;
    std::int32_t power = number.point;
    std::int64_t limb = 0;
    for (const char digit : number.digits) {
      if (power == lowest) {
        visit(place--, number.negative ? -limb : limb);
        lowest -= limb_digits;
        limb = 0;
      }
      limb = limb * 10 + (digit - '0');
      --power;
    }
    for (; power > lowest; --power) limb *= 10;
    visit(place, number.negative ? -limb : limb);
  }

  void add(std::int32_t place, __int128 limbs) { limbs_[place] += limbs; }
  [[nodiscard]] ExactNumber total() const;

 private:
  static constexpr std::int32_t limb_digits = 18;
  /// The limb at place 0 has this many digits after the point, so that a price is one limb.
  static constexpr std::int32_t fraction_digits = 6;

  /// The place of the limb that has the digit for ten to the `power`.
  static std::int32_t place_of(std::int32_t power) {
    const std::int32_t shifted = power + fraction_digits;
    return (shifted < 0 ? shifted - limb_digits + 1 : shifted) / limb_digits;
  }

  std::map<std::int32_t, __int128> limbs_;
};

}  // namespace sluice::aggregate
