#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sluice/bytes.h"

namespace sluice {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// How far past the end of a `Buffer` vector code may read.
inline constexpr std::size_t buffer_padding = 64;

template <std::integral T>
T load_big_endian(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return std::endian::native == std::endian::big ? value : std::byteswap(value);
}

template <std::integral T>
void store_big_endian(char* at, T value) {
  if constexpr (std::endian::native != std::endian::big) value = std::byteswap(value);
  std::memcpy(at, &value, sizeof value);
}

template <std::integral T>
void append_big_endian(std::string& out, T value) {
  out.append(sizeof value, '\0');
  store_big_endian(out.data() + out.size() - sizeof value, value);
}

/// Reusable storage that is never cleared, followed by `buffer_padding` readable bytes.
class Buffer {
 public:
  /// Makes room for `size` bytes and keeps the first `keep`. Earlier views end when it grows.
  void reserve(std::size_t size, std::size_t keep = 0);

  [[nodiscard]] char* data() { return data_.get(); }
  [[nodiscard]] const char* data() const { return data_.get(); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 private:
  std::unique_ptr<char[]> data_;
  std::size_t capacity_ = 0;
};

}  // namespace sluice
