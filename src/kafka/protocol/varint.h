#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace sluice::wire {

inline constexpr std::size_t max_varint_size = 10;

constexpr std::uint64_t zigzag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
}

constexpr std::int64_t unzigzag(std::uint64_t value) {
  return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
}

constexpr std::size_t varint_size(std::uint64_t value) {
  return (static_cast<std::size_t>(std::bit_width(value | 1)) + 6) / 7;
}

/// Writes `varint_size(value)` bytes and returns their end.
inline char* write_varint(char* at, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
  *at++ = static_cast<char>(value);
  return at;
}

/// Reads a varint and moves `at` past it. False when it runs past `end` or past 64 bits.
[[gnu::always_inline]] inline bool read_varint(const char*& at, const char* end,
                                               std::uint64_t& value) {
  if (at == end) [[unlikely]]
    return false;
  value = static_cast<std::uint8_t>(*at++);
  if (value < 0x80) return true;
  if (at == end) [[unlikely]]
    return false;
  std::uint64_t byte = static_cast<std::uint8_t>(*at++);
  value += (byte - 1) << 7;  // Taking one away clears the previous byte's continuation bit.
  for (int shift = 14; byte >= 0x80; shift += 7) [[unlikely]] {
    if (at == end) return false;
    byte = static_cast<std::uint8_t>(*at++);
    if (shift == 63 && byte > 1) return false;
    value += (byte - 1) << shift;
  }
  return true;
}

}  // namespace sluice::wire
