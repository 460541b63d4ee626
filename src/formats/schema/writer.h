#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

namespace sluice::schema {

/// The characters of `Writer::base64`, for a `Vocabulary`.
inline constexpr std::string_view base64_alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

/// A reusable buffer for JSON text, so that every format spells its values alike. The caller
/// writes the punctuation.
class Writer {
 public:
  /// The view lasts until the next write.
  [[nodiscard]] std::string_view text() const { return {buffer_.data(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Drops all but the first `size` bytes.
  void truncate(std::size_t size = 0) { size_ = size; }

  void raw(char character) {
    *room(1) = character;
    ++size_;
  }

  void raw(std::string_view text) {
    if (text.empty()) return;
    std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
  }

  /// Ends an array or object in which every item was followed by a comma.
  void close(char bracket) {
    if (buffer_.data()[size_ - 1] == ',') --size_;
    raw(bracket);
  }

  /// Any bytes as a quoted string, escaped as by `json::append_string`. False when they were not
  /// UTF-8, and U+FFFD stands for some.
  bool string(Bytes bytes);

  /// Any bytes as a quoted string of padded Base64.
  void base64(Bytes bytes);

  template <std::integral T>
  void integer(T value) {
    constexpr std::size_t most_digits = 20;
    char* const at = room(most_digits);
    size_ += static_cast<std::size_t>(std::to_chars(at, at + most_digits, value).ptr - at);
  }

  /// The fewest digits that read back as `value`, with a point or an exponent: `2.0`, `1.5e+300`.
  /// What JSON has no number for is the string "NaN", "Infinity" or "-Infinity".
  void real(double value);
  void real(float value);

  /// Space for `size` more bytes. `advance` says how many were written.
  char* room(std::size_t size) {
    if (size > buffer_.capacity() - size_) [[unlikely]]
      grow(size);
    return buffer_.data() + size_;
  }
  void advance(std::size_t size) { size_ += size; }

 private:
  void grow(std::size_t size);

  Buffer buffer_;
  std::size_t size_ = 0;
  std::string spare_;
};

// The pieces of ISO 8601 dates and times, as JSON strings.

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
