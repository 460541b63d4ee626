#pragma once

#include <concepts>
#include <limits>
#include <string>

#include "base/core/strings.h"
#include "formats/serde/fixed_size.h"

namespace sluice::serde {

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

}  // namespace sluice::serde
