#include "formats/schema/time_text.h"

#include <chrono>

namespace sluice::schema {

namespace chrono = std::chrono;

void write_date(Writer& out, std::int64_t day) {
  const chrono::year_month_day date{chrono::sys_days(chrono::days(day))};
  write_digits(out, '"', static_cast<int>(date.year()), 4);
  write_digits(out, '-', static_cast<unsigned>(date.month()), 2);
  write_digits(out, '-', static_cast<unsigned>(date.day()), 2);
}

void write_clock(Writer& out, char before, std::uint32_t seconds) {
  write_digits(out, before, seconds / 3600, 2);
  write_digits(out, ':', seconds / 60 % 60, 2);
  write_digits(out, ':', seconds % 60, 2);
}

void write_fraction(Writer& out, std::uint32_t nanoseconds) {
  if (nanoseconds == 0) return;
  int width = 9;
  for (; nanoseconds % 1000 == 0; nanoseconds /= 1000) width -= 3;
  write_digits(out, '.', nanoseconds, width);
}

void write_instant(Writer& out, std::int64_t seconds, std::uint32_t nanoseconds) {
  const chrono::seconds moment(seconds);
  const auto midnight = chrono::floor<chrono::days>(moment);
  write_date(out, midnight.count());
  write_clock(out, 'T', static_cast<std::uint32_t>((moment - midnight).count()));
  write_fraction(out, nanoseconds);
  out.raw("Z\"");
}

}  // namespace sluice::schema
