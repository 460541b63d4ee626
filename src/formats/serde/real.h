#pragma once

#include <bit>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

#include "formats/serde/fixed_size.h"

namespace sluice::serde {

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
