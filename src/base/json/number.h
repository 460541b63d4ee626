#pragma once

#include <compare>
#include <string_view>

namespace sluice::json {

/// Whether all of `text` is a decimal number: one of JSON's, or one with a `+`, leading zeros or a
/// bare point (`+5`, `007`, `.5`, `5.`). White space, `NaN` and hexadecimal are not.
bool spells_number(std::string_view text);

/// Compares by exact value, whatever the digits and exponents. Both must spell numbers.
std::strong_ordering compare_numbers(std::string_view left, std::string_view right);

/// The pieces of a text that spells a number. They are views of it, and any may be empty.
struct NumberParts {
  explicit NumberParts(std::string_view text);

  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  bool negative_exponent = false;
  std::string_view exponent;
  /// Whether the text was a number. The pieces mean nothing otherwise.
  bool valid = false;
};

}  // namespace sluice::json
