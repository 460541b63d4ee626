#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>

#include "base/core/bytes.h"

// Packs numbers and texts into rows that only this process reads again. So nothing is checked.

namespace sluice::spill {

template <typename T>
void pack(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename T>
T unpack(Bytes& bytes) {
  T value;
  std::memcpy(&value, &bytes.front(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

/// For a key: the order of the bytes is that of the numbers.
template <std::integral T>
void pack_ordered(std::string& out, T value) {
  using Unsigned = std::make_unsigned_t<T>;
  constexpr Unsigned sign = std::signed_integral<T> ? Unsigned{1} << (8 * sizeof(T) - 1) : 0;
  static_assert(std::endian::native == std::endian::little);
  pack(out, std::byteswap(static_cast<Unsigned>(static_cast<Unsigned>(value) ^ sign)));
}

template <std::integral T>
T unpack_ordered(Bytes& bytes) {
  using Unsigned = std::make_unsigned_t<T>;
  constexpr Unsigned sign = std::signed_integral<T> ? Unsigned{1} << (8 * sizeof(T) - 1) : 0;
  return static_cast<T>(std::byteswap(unpack<Unsigned>(bytes)) ^ sign);
}

/// A text after its size.
inline void pack_text(std::string& out, Bytes text) {
  pack(out, static_cast<std::uint32_t>(text.size()));
  out += text;
}

inline Bytes unpack_text(Bytes& bytes) {
  const auto size = unpack<std::uint32_t>(bytes);
  const Bytes text = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return text;
}

}  // namespace sluice::spill
