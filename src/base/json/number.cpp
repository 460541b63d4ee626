#include "base/json/number.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/core/ascii.h"
#include "base/json/grammar.h"

namespace sluice::json {
namespace {

/// Removes a sign and says whether it was a minus.
bool take_sign(std::string_view& text) { return !take(text, '+') && take(text, '-'); }

bool is_plain_integer(std::string_view text) {
  return (text.size() == 1 || !text.starts_with('0')) && std::ranges::all_of(text, is_digit);
}

/// A number's digits from the first that is not zero, then zeros without end.
class Digits {
 public:
  explicit Digits(const NumberParts& parts) : parts_(parts) {
    while (!done() && current() == '0') ++at_;
  }

  [[nodiscard]] bool done() const { return at_ >= parts_.whole.size() + parts_.fraction.size(); }

  /// How many places before the point the next digit stands.
  [[nodiscard]] std::int64_t place() const {
    return std::ssize(parts_.whole) - static_cast<std::int64_t>(at_);
  }

  char next() {
    const char digit = done() ? '0' : current();
    ++at_;
    return digit;
  }

 private:
  [[nodiscard]] char current() const {
    return at_ < parts_.whole.size() ? parts_.whole[at_]
                                     : parts_.fraction[at_ - parts_.whole.size()];
  }

  const NumberParts& parts_;
  std::size_t at_ = 0;
};

/// The left exponent less the right one. Exponents can have any length, so this stops once the
/// difference is more than the length of any text could make up for.
std::int64_t exponent_difference(const NumberParts& left, const NumberParts& right) {
  constexpr std::int64_t decisive = std::int64_t{1} << 56U;
  const auto digit = [](const NumberParts& parts, std::size_t place) {
    if (place > parts.exponent.size()) return 0;
    const int value = parts.exponent[parts.exponent.size() - place] - '0';
    return parts.negative_exponent ? -value : value;
  };
  std::int64_t difference = 0;
  for (std::size_t place = std::max(left.exponent.size(), right.exponent.size());
       place > 0 && std::abs(difference) < decisive; --place) {
    difference = difference * 10 + digit(left, place) - digit(right, place);
  }
  return difference;
}

}  // namespace

NumberParts::NumberParts(std::string_view text)
    : negative(take_sign(text)), whole(take_digits(text)) {
  if (take(text, '.')) fraction = take_digits(text);
  if (take(text, 'e') || take(text, 'E')) {
    negative_exponent = take_sign(text);
    exponent = take_digits(text);
    if (exponent.empty()) return;
  }
  valid = text.empty() && !(whole.empty() && fraction.empty());
}

bool spells_number(std::string_view text) { return NumberParts(text).valid; }

std::strong_ordering compare_numbers(std::string_view left, std::string_view right) {
  if (is_plain_integer(left) && is_plain_integer(right)) {
    if (left.size() != right.size()) return left.size() <=> right.size();
    const auto [in_left, in_right] = std::ranges::mismatch(left, right);
    return in_left == left.end() ? std::strong_ordering::equal : *in_left <=> *in_right;
  }

  const NumberParts left_parts(left);
  const NumberParts right_parts(right);
  Digits left_digits(left_parts);
  Digits right_digits(right_parts);
  const int left_sign = left_digits.done() ? 0 : (left_parts.negative ? -1 : 1);
  const int right_sign = right_digits.done() ? 0 : (right_parts.negative ? -1 : 1);
  if (left_sign != right_sign || left_sign == 0) return left_sign <=> right_sign;

  std::int64_t larger =
      exponent_difference(left_parts, right_parts) + left_digits.place() - right_digits.place();
  while (larger == 0 && !(left_digits.done() && right_digits.done())) {
    larger = left_digits.next() - right_digits.next();
  }
  return left_sign * larger <=> 0;
}

}  // namespace sluice::json
