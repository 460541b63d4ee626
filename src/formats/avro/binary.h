#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "base/core/bytes.h"
#include "kafka/protocol/varint.h"

/// The pieces of Avro's binary encoding. Each reader moves `at`, and is false when the bytes before
/// `end` do not hold its value.
namespace sluice::avro {

[[gnu::always_inline]] inline bool read_long(const char*& at, const char* end,
                                             std::int64_t& value) {
  std::uint64_t stored = 0;
  if (!wire::read_varint(at, end, stored)) return false;
  value = wire::unzigzag(stored);
  return true;
}

[[gnu::always_inline]] inline bool read_int(const char*& at, const char* end, std::int64_t& value) {
  return read_long(at, end, value) && value == static_cast<std::int32_t>(value);
}

/// Reads a number from 0 to just under `limit`.
[[gnu::always_inline]] inline bool read_index(const char*& at, const char* end, std::size_t limit,
                                              std::size_t& index) {
  std::uint64_t stored = 0;
  if (!wire::read_varint(at, end, stored)) return false;
  // The sign bit goes to the top, which puts a negative number out of range too.
  index = std::rotr(stored, 1);
  return index < limit;
}

[[gnu::always_inline]] inline bool read_fixed(const char*& at, const char* end, std::size_t size,
                                              Bytes& bytes) {
  if (size > static_cast<std::size_t>(end - at)) return false;
  bytes = {at, size};
  at += size;
  return true;
}

[[gnu::always_inline]] inline bool read_bytes(const char*& at, const char* end, Bytes& bytes) {
  std::uint64_t stored = 0;
  return wire::read_varint(at, end, stored) && read_fixed(at, end, std::rotr(stored, 1), bytes);
}

inline void append_long(std::string& out, std::int64_t value) {
  std::array<char, wire::max_varint_size> digits;
  out.append(digits.data(), wire::write_varint(digits.data(), wire::zigzag(value)));
}

inline void append_size(std::string& out, std::size_t size) {
  append_long(out, static_cast<std::int64_t>(size));
}

inline void append_bytes(std::string& out, Bytes bytes) {
  append_size(out, bytes.size());
  out.append(bytes);
}

static_assert(std::endian::native == std::endian::little, "floats and durations are copied whole");

/// `bytes` must be as long as a `T`.
template <typename T>
T load(Bytes bytes) {
  T value;
  std::memcpy(&value, std::to_address(bytes.begin()), sizeof value);
  return value;
}

template <typename T>
void append_stored(std::string& out, const T& value) {
  out.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
}

}  // namespace sluice::avro
