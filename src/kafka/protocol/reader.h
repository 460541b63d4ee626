#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/core/bytes.h"
#include "kafka/protocol/varint.h"

namespace sluice::wire {

/// Reads Kafka's primitives from a view. It remembers its first failure, and from then on reads
/// zeros and empty views, so a caller checks once at the end.
class Reader {
 public:
  explicit Reader(Bytes bytes) : rest_(bytes) {}

  Bytes take(std::size_t size) {
    if (size > rest_.size()) {
      refuse("it is cut short");
      return {};
    }
    const Bytes taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <std::integral T>
  T integer() {
    const Bytes bytes = take(sizeof(T));
    return bytes.size() == sizeof(T) ? load_big_endian<T>(std::to_address(bytes.begin())) : T{};
  }

  std::uint32_t unsigned_varint() {
    const char* at = std::to_address(rest_.begin());
    const char* const end = at + rest_.size();
    std::uint64_t value = 0;
    if (!read_varint(at, end, value) || value > std::numeric_limits<std::uint32_t>::max()) {
      refuse("a number is cut short or too long");
      return 0;
    }
    rest_ = Bytes(at, end);
    return static_cast<std::uint32_t>(value);
  }

  /// Fails the read. `cause` is a literal.
  void refuse(const char* cause) {
    if (ok()) failure_ = cause;
    rest_ = {};
  }

  [[nodiscard]] bool ok() const { return failure_ == nullptr; }
  [[nodiscard]] const char* failure() const { return failure_; }
  [[nodiscard]] Bytes rest() const { return rest_; }

 private:
  Bytes rest_;
  const char* failure_ = nullptr;
};

}  // namespace sluice::wire
