#include "kafka/protocol/batch.h"

#include <isa-l/crc.h>

#include <limits>

#include "kafka/protocol/compression.h"
#include "kafka/protocol/old_formats.h"
#include "kafka/protocol/records.h"

namespace sluice::wire {
namespace {

// Every format puts the length in the same place.
constexpr std::size_t length_at = 8;
constexpr std::size_t length_end = 12;
constexpr std::size_t crc_at = 17;
constexpr std::size_t crc_end = 21;
constexpr std::size_t smallest_old_message = 26;

/// Calls `visit` on each stored field of a header, in order.
template <typename Header, typename Visit>
void each_field(Header& header, std::int32_t& length, Visit visit) {
  [&](auto&... fields) { (visit(fields), ...); }(
      header.base_offset, length, header.leader_epoch, header.magic, header.crc, header.attributes,
      header.last_offset_delta, header.base_timestamp, header.max_timestamp, header.producer_id,
      header.producer_epoch, header.base_sequence, header.record_count);
}

BatchHeader load_header(const char* at) {
  BatchHeader header;
  std::int32_t length = 0;
  each_field(header, length, [&]<typename T>(T& field) {
    field = load_big_endian<T>(at);
    at += sizeof field;
  });
  return header;
}

std::uint32_t crc_of(Bytes batch) {
  batch.remove_prefix(crc_end);
  // ISA-L leaves both inversions to its caller, and only reads the buffer.
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(batch.data()));
  return ~crc32_iscsi(data, static_cast<int>(batch.size()), ~0U);
}

std::unexpected<Error> corrupt(Bytes batch, std::string_view cause) {
  return fail(Fault::Corrupt, "the batch at offset {} is corrupt: {}",
              load_big_endian<std::int64_t>(std::to_address(batch.begin())), cause);
}

}  // namespace

std::optional<std::size_t> BatchReader::partial_size() const {
  if (rest_.size() < length_end) return std::nullopt;
  const auto length = load_big_endian<std::int32_t>(rest_.data() + length_at);
  if (length < 0) return std::nullopt;
  return length_end + static_cast<std::size_t>(length);
}

Result<std::optional<Batch>> BatchReader::next() {
  if (rest_.size() < length_end) return std::nullopt;
  const std::size_t size = partial_size().value_or(0);
  if (size < smallest_old_message) return corrupt(rest_, "its length is impossible");
  if (rest_.size() <= magic_at) return std::nullopt;

  const int magic = static_cast<std::uint8_t>(rest_[magic_at]);
  if (magic < 2) return fail(Fault::Unsupported, "the records are in the old format {}", magic);
  if (magic > 2) return corrupt(rest_, "its format is unknown");
  if (size < BatchHeader::size) return corrupt(rest_, "its length is impossible");
  if (rest_.size() < size) return std::nullopt;

  const Batch batch{load_header(std::to_address(rest_.begin())), rest_.substr(0, size)};
  const BatchHeader& header = batch.header;
  if (header.codec() > Compression::Zstd) return corrupt(rest_, "its compression is unknown");
  if (header.base_offset < 0 || header.last_offset_delta < 0 ||
      header.base_offset >= std::numeric_limits<std::int64_t>::max() - header.last_offset_delta) {
    return corrupt(rest_, "its offsets are impossible");
  }
  if (header.record_count < 0 || header.record_count - 1 > header.last_offset_delta) {
    return corrupt(rest_, "its record count is impossible");
  }
  rest_.remove_prefix(size);
  return batch;
}

Result<Batch> parse_batch(Bytes bytes) {
  const auto batch = SLUICE_TRY(BatchReader(bytes).next());
  if (!batch) return fail(Fault::Corrupt, "a batch is cut short");
  return *batch;
}

Result<> check_crc(const Batch& batch) {
  if (crc_of(batch.bytes) != batch.header.crc) return corrupt(batch.bytes, "its checksum is wrong");
  return {};
}

void seal_batch(const BatchHeader& header, char* batch, std::size_t size) {
  auto length = static_cast<std::int32_t>(size - length_end);
  char* at = batch;
  each_field(header, length, [&](auto field) {
    store_big_endian(at, field);
    at += sizeof field;
  });
  store_big_endian(batch + crc_at, crc_of({batch, size}));
}

Result<Marker> marker_of(const Batch& batch) {
  Decompressor decompressor;
  RecordReader reader(batch.header, SLUICE_TRY(decompressor.records(batch)));
  RawRecord record;
  if (!reader.next(record)) {
    SLUICE_TRY(reader.status());
    return Marker::Other;
  }
  // The key is a version and a type, of two bytes each.
  if (!record.key || record.key->size() < 4) return corrupt(batch.bytes, "its marker has no type");
  switch (load_big_endian<std::int16_t>(record.key->data() + 2)) {
    case 0:
      return Marker::Abort;
    case 1:
      return Marker::Commit;
    default:
      return Marker::Other;
  }
}

}  // namespace sluice::wire
