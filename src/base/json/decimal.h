#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sluice::json {

/// A decimal floating-point number. Arithmetic is exact while a result fits in 37 significant
/// digits, and drops the digits after those.
class Decimal {
 public:
  /// Room for any value's text.
  using Text = std::array<char, 64>;

  Decimal() = default;
  explicit Decimal(std::int64_t integer) : digits_(integer) {}

  /// `text` must spell a number. Nothing when its exponent is beyond 32 bits.
  static std::optional<Decimal> parse(std::string_view text);

  [[nodiscard]] Decimal operator+(Decimal other) const;
  [[nodiscard]] Decimal operator-(Decimal other) const;
  [[nodiscard]] Decimal operator*(Decimal other) const;
  /// `count` must be positive.
  [[nodiscard]] Decimal operator/(std::int64_t count) const;
  /// To 18 significant digits or more. The value must not be negative.
  [[nodiscard]] Decimal square_root() const;

  /// A JSON number with no needless zeros, as a view of `text`.
  std::string_view write(Text& text) const;

 private:
  using Wide = __int128;

  Decimal(Wide digits, std::int64_t exponent) : digits_(digits), exponent_(exponent) {}

  [[nodiscard]] Wide magnitude() const { return digits_ < 0 ? -digits_ : digits_; }
  [[nodiscard]] bool has_room() const;
  void add_digit(Wide digit);
  void drop_digit();

  /// The value is `digits_` times ten to the `exponent_`.
  Wide digits_ = 0;
  std::int64_t exponent_ = 0;
};

}  // namespace sluice::json
