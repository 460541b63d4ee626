#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/core/bytes.h"
#include "kafka/protocol/batch.h"
#include "kafka/protocol/records.h"

namespace sluice::wire {

/// Writes record batches in format 2, one after another. Not thread-safe.
class BatchBuilder {
 public:
  /// Each batch takes its codec, attribute bits, leader epoch, producer and sequence from `model`,
  /// and its offsets, timestamps and count from its records.
  explicit BatchBuilder(const BatchHeader& model = {}) : header_(model) {
    header_.record_count = 0;
  }
  explicit BatchBuilder(Compression codec)
      : BatchBuilder(BatchHeader{.attributes = static_cast<std::int16_t>(codec)}) {}

  /// Whether `offset` comes after the last one added, and is within 32 bits of the first.
  [[nodiscard]] bool accepts(std::int64_t offset) const;

  /// Copies a record in. The builder must accept its offset.
  void add(std::int64_t offset, std::int64_t timestamp, NullableBytes key, NullableBytes value,
           std::span<const RawHeader> headers = {});

  /// Makes room for a batch of `size` bytes before compression.
  void reserve(std::size_t size) { bytes_.reserve(size); }

  [[nodiscard]] bool empty() const { return header_.record_count == 0; }

  /// The size of the batch so far, before compression.
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }

  /// The batch, with capacity for `buffer_padding` more bytes if it is not compressed. The builder
  /// is then empty. A batch with no records has no codec, and keeps the model's offsets.
  std::string finish();

 private:
  BatchHeader header_;
  std::string bytes_ = std::string(BatchHeader::size, '\0');
};

}  // namespace sluice::wire
