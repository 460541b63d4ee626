#pragma once

#include <cstdint>

#include "formats/schema/writer.h"

/// The pieces of ISO 8601 dates and times, as JSON strings.
namespace sluice::schema {

/// Writes `before`, then the last `width` digits of `value`.
inline void write_digits(Writer& out, char before, std::uint32_t value, int width) {
  char* const at = out.room(width + 1);
  at[0] = before;
  for (int place = width; place > 0; --place, value /= 10) {
    at[place] = static_cast<char>('0' + value % 10);
  }
  out.advance(width + 1);
}

/// Writes an opening quote and `2025-10-09`, for a day since 1970 within the years 0 to 9999.
void write_date(Writer& out, std::int64_t day);

/// Writes `before` and `08:53:20`, for the seconds since midnight.
void write_clock(Writer& out, char before, std::uint32_t seconds);

/// Writes nothing for zero, and otherwise a point and 3, 6 or 9 digits.
void write_fraction(Writer& out, std::uint32_t nanoseconds);

/// Writes `"2025-10-09T08:53:20.119Z"`, for a time since 1970 within the years 0 to 9999.
void write_instant(Writer& out, std::int64_t seconds, std::uint32_t nanoseconds);

}  // namespace sluice::schema
