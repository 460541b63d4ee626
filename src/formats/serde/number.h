#pragma once

#include <bit>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "base/core/strings.h"
#include "formats/serde/fixed_size.h"

namespace sluice::serde {

/// A typed number as `std::from_chars` wants it: without white space or a plus sign.
inline std::string_view bare_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text;
}

/// A big-endian integer, as Kafka's own serializers write it.
template <std::integral T>
class IntegerSerde final : public FixedSizeSerde {
 public:
  IntegerSerde()
      : FixedSizeSerde(formatted("{}int{}", std::signed_integral<T> ? "" : "u", 8 * sizeof(T)),
                       sizeof(T)) {}

  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& /*warnings*/) const override {
    const std::optional<T> value = parse_integer<T>(bare_number(text));
    if (!value) {
      return fail(Fault::Invalid, "{} takes a whole number from {} to {}", name(),
                  std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    }
    std::string bytes;
    append_big_endian(bytes, *value);
    return bytes;
  }

 private:
  std::string_view show(const char* at, schema::Writer& out) const override {
    out.integer(load_big_endian<T>(at));
    return out.text();
  }
};

/// A big-endian IEEE 754 number, as Kafka's own serializers write it. Its text is the fewest digits
/// that give the same bits, or `NaN`, `Infinity` or `-Infinity`.
template <std::floating_point T>
class RealSerde final : public FixedSizeSerde {
 public:
  RealSerde() : FixedSizeSerde(std::same_as<T, float> ? "float" : "double", sizeof(T)) {}

  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& /*warnings*/) const override {
    text = bare_number(text);
    T value{};
    const char* const end = std::to_address(text.end());
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
    if (error == std::errc::invalid_argument || stop != end) {
      return fail(Fault::Invalid, "{} takes a decimal number, NaN, Infinity or -Infinity", name());
    }
    if (error != std::errc()) {
      return fail(Fault::Invalid, "the number is too large or too near zero for a {}", name());
    }
    std::string bytes;
    append_big_endian(bytes, std::bit_cast<Bits>(value));
    return bytes;
  }

 private:
  using Bits = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;

  std::string_view show(const char* at, schema::Writer& out) const override {
    out.real(std::bit_cast<T>(load_big_endian<Bits>(at)));
    const std::string_view text = out.text();
    return text.starts_with('"') ? text.substr(1, text.size() - 2) : text;
  }
};

}  // namespace sluice::serde
