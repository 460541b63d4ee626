#include "kafka/protocol/batch_builder.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "kafka/protocol/compression.h"
#include "kafka/protocol/record_writer.h"

namespace sluice::wire {
bool BatchBuilder::accepts(std::int64_t offset) const {
  return empty() || (offset > header_.last_offset() &&
                     offset - header_.base_offset <= std::numeric_limits<std::int32_t>::max());
}

void BatchBuilder::add(std::int64_t offset, std::int64_t timestamp, NullableBytes key,
                       NullableBytes value, std::span<const RawHeader> headers) {
  if (empty()) {
    header_.base_offset = offset;
    header_.base_timestamp = header_.max_timestamp = timestamp;
  }
  header_.last_offset_delta = static_cast<std::int32_t>(offset - header_.base_offset);
  header_.max_timestamp = std::max(header_.max_timestamp, timestamp);
  ++header_.record_count;

  thread_local std::string stored;
  append_record(header_, {offset, timestamp, key, value, store_headers(headers, stored)}, bytes_);
}

std::string BatchBuilder::finish() {
  BatchHeader header = header_;
  if (empty()) header.attributes &= ~BatchHeader::codec_bits;
  header_.record_count = 0;

  std::string batch = std::exchange(bytes_, std::string(BatchHeader::size, '\0'));
  if (header.codec() != Compression::None) {
    std::string packed(BatchHeader::size, '\0');
    compress(header.codec(), Bytes(batch).substr(BatchHeader::size), packed);
    batch = std::move(packed);
  }
  seal_batch(header, batch.data(), batch.size());
  return batch;
}

}  // namespace sluice::wire
