#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"
#include "formats/schema/writer.h"

namespace sluice::avro {

/// The most bytes in a decimal's integer, since finding its digits takes quadratic time.
inline constexpr std::size_t max_decimal_size = 1024;

/// A big-endian two's complement integer, divided by ten to the `scale`.
struct StoredDecimal {
  Bytes integer;
  std::int64_t scale = 0;
};

/// What the bytes of a `big-decimal` hold, if they are sound and within `max_decimal_size`.
std::optional<StoredDecimal> read_big_decimal(Bytes bytes);

/// Writes a JSON number with `scale` digits after its point, or an exponent to the same effect. The
/// integer must be within `max_decimal_size`.
void show_decimal(StoredDecimal decimal, schema::Writer& out);

/// A number as it was typed: `digits` divided by ten to the `scale`.
struct TypedDecimal {
  /// `text` must spell a number.
  explicit TypedDecimal(std::string_view text);

  /// Keeps the value under another scale. False when that would round it, or need more than
  /// `most_digits`.
  bool rescale(std::int64_t to, std::size_t most_digits);

  /// The digits in the fewest bytes of two's complement, if that is within `max_decimal_size`.
  [[nodiscard]] std::optional<std::string> integer() const;

  bool negative = false;
  /// These have no leading zero, so they are empty for the number zero.
  std::string digits;
  std::int64_t scale = 0;
};

}  // namespace sluice::avro
