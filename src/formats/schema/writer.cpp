#include "formats/schema/writer.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>

#include "base/core/base64.h"
#include "base/json/write.h"
#include "base/text/utf8.h"

namespace sluice::schema {
namespace {

/// Whether all eight bytes are ASCII that stands for itself in a string.
bool is_plain(std::uint64_t word) {
  constexpr std::uint64_t each = 0x0101010101010101;
  const auto zeros = [](std::uint64_t bytes) { return (bytes - each) & ~bytes; };
  const std::uint64_t unusual = word | (word + each) | (word - each * ' ') |
                                zeros(word ^ each * '"') | zeros(word ^ each * '\\');
  return (unusual & each * 0x80) == 0;
}

/// Copies `bytes` and says whether they were all plain. Most strings are short, and so are moved in
/// a few overlapping words.
bool copy_plain(char* to, Bytes bytes) {
  const auto move = [&]<typename Word>(std::size_t at, Word word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    std::memcpy(to + at, &word, sizeof word);
    return std::uint64_t{word};
  };
  const std::size_t size = bytes.size();
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      if (!is_plain(move(at, std::uint64_t()))) return false;
    }
    return is_plain(move(size - 8, std::uint64_t()));
  }
  if (size >= 4) return is_plain(move(0, std::uint32_t()) << 32 | move(size - 4, std::uint32_t()));
  if (size == 0) return true;
  constexpr std::uint64_t letters = 0x6161616161000000;
  return is_plain(letters | move(0, std::uint8_t()) << 16 | move(size / 2, std::uint8_t()) << 8 |
                  move(size - 1, std::uint8_t()));
}

/// A shortcut for prices and the like. No two decimals of up to 15 digits are the same double, so
/// one that reads back as `value` is the shortest that does.
bool write_few_decimals(Writer& out, double value) {
  constexpr std::uint32_t scale = 10'000;
  const double size = std::abs(value);
  if (!(size < 1e11)) return false;
  const auto scaled =
      static_cast<std::uint64_t>(static_cast<std::int64_t>(2 * size * scale + 1) / 2);
  if (static_cast<double>(scaled) / scale != size) return false;
  if (std::signbit(value)) out.raw('-');
  out.integer(scaled / scale);
  const auto fraction = static_cast<std::uint32_t>(scaled % scale);
  const auto digit = [&](std::uint32_t place) {
    return static_cast<char>('0' + fraction / place % 10);
  };
  const std::array text{'.', digit(1000), digit(100), digit(10), digit(1)};
  std::memcpy(out.room(text.size()), text.data(), text.size());
  out.advance(2 + (fraction % 1000 != 0) + (fraction % 100 != 0) + (fraction % 10 != 0));
  return true;
}

template <std::floating_point T>
void write_real(Writer& out, T value) {
  if (std::isnan(value)) return out.raw(R"("NaN")");
  if (std::isinf(value)) return out.raw(value < 0 ? R"("-Infinity")" : R"("Infinity")");
  // Past the type's own digits, the fixed form would show ones that nobody wrote.
  constexpr T too_long = std::same_as<T, float> ? T(1 << 24) : T(1ULL << 53);
  const T size = std::abs(value);
  const bool fixed = size == 0 || (size >= T(1e-6) && size < too_long);
  constexpr std::size_t longest = 32;
  char* const start = out.room(longest);
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view digits(start, std::to_chars(start, start + longest, value, format).ptr);
  out.advance(digits.size());
  if (fixed && value == std::trunc(value)) out.raw(".0");
}

}  // namespace

bool Writer::string(Bytes bytes) {
  char* const at = room(bytes.size() + 2);
  if (copy_plain(at + 1, bytes)) [[likely]] {
    at[0] = at[bytes.size() + 1] = '"';
    size_ += bytes.size() + 2;
    return true;
  }
  spare_.clear();
  json::append_string(spare_, bytes);
  raw(spare_);
  return std::string_view(spare_).substr(1, spare_.size() - 2) == bytes || text::is_utf8(bytes);
}

void Writer::base64(Bytes bytes) {
  spare_ = '"';
  append_base64(spare_, bytes);
  raw(spare_ += '"');
}

void Writer::real(double value) {
  if (!write_few_decimals(*this, value)) write_real(*this, value);
}

void Writer::real(float value) { write_real(*this, value); }

void Writer::grow(std::size_t size) {
  buffer_.reserve(std::max({size_ + size, 2 * buffer_.capacity(), kib}), size_);
}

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
