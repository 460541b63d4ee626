#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/core/bytes.h"
#include "sluice/result.h"

namespace sluice::wire {

enum class Compression : std::uint8_t { None, Gzip, Snappy, Lz4, Zstd };

/// The fixed part of a record batch in format 2.
struct BatchHeader {
  static constexpr std::size_t size = 61;

  static constexpr std::int16_t codec_bits = 0x07;
  static constexpr std::int16_t log_append_time_bit = 0x08;
  static constexpr std::int16_t transactional_bit = 0x10;
  static constexpr std::int16_t control_bit = 0x20;

  std::int64_t base_offset = 0;
  std::int32_t leader_epoch = -1;
  std::int8_t magic = 2;
  std::uint32_t crc = 0;
  std::int16_t attributes = 0;
  std::int32_t last_offset_delta = 0;
  std::int64_t base_timestamp = -1;
  std::int64_t max_timestamp = -1;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  std::int32_t base_sequence = -1;
  std::int32_t record_count = 0;

  [[nodiscard]] Compression codec() const {
    return static_cast<Compression>(attributes & codec_bits);
  }
  [[nodiscard]] bool log_append_time() const { return (attributes & log_append_time_bit) != 0; }
  [[nodiscard]] bool transactional() const { return (attributes & transactional_bit) != 0; }
  [[nodiscard]] bool control() const { return (attributes & control_bit) != 0; }

  /// The last offset that the batch covers. Compaction may have removed the record there.
  [[nodiscard]] std::int64_t last_offset() const { return base_offset + last_offset_delta; }
};

/// One whole batch, as a view into the bytes that it was parsed from.
struct Batch {
  BatchHeader header;
  Bytes bytes;  ///< Header included.

  /// The records, still compressed.
  [[nodiscard]] Bytes payload() const { return bytes.substr(BatchHeader::size); }
};

/// Walks the batches in the `records` field of a fetch or a produce. It does not check CRCs.
///
///     BatchReader reader(records);
///     while (const auto batch = SLUICE_TRY(reader.next())) use(*batch);
class BatchReader {
 public:
  explicit BatchReader(Bytes records) : rest_(records) {}

  /// The next whole batch, or nothing when no more than a part of one is left. An impossible
  /// header is `Fault::Corrupt`, and formats 0 and 1 are `Fault::Unsupported`.
  Result<std::optional<Batch>> next();

  /// What has not been returned. After the last batch, the start of one that the broker cut off.
  [[nodiscard]] Bytes rest() const { return rest_; }

  /// The full size of the batch that `rest` begins, if enough of it is there to tell.
  [[nodiscard]] std::optional<std::size_t> partial_size() const;

 private:
  Bytes rest_;
};

/// The batch that `bytes` begins with. A partial batch is `Fault::Corrupt`.
Result<Batch> parse_batch(Bytes bytes);

Result<> check_crc(const Batch& batch);

/// Writes `header`, with the right length and CRC, over the first `BatchHeader::size` bytes of a
/// batch whose payload is already in place.
void seal_batch(const BatchHeader& header, char* batch, std::size_t size);

/// What a control batch marks. `Other` is a kind that ends no transaction, or a batch that
/// compaction has emptied.
enum class Marker { Abort, Commit, Other };

Result<Marker> marker_of(const Batch& batch);

}  // namespace sluice::wire
