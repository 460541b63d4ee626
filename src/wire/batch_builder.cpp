#include "wire/batch_builder.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "wire/compression.h"

namespace sluice::wire {
namespace {

std::uint64_t coded_length(NullableBytes bytes) {
  return zigzag(bytes ? static_cast<std::int64_t>(bytes->size()) : -1);
}

std::size_t stored_size(NullableBytes bytes) {
  return varint_size(coded_length(bytes)) + (bytes ? bytes->size() : 0);
}

char* write_sized(char* at, NullableBytes bytes) {
  at = write_varint(at, coded_length(bytes));
  return bytes ? std::copy(bytes->begin(), bytes->end(), at) : at;
}

}  // namespace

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

  // Producers choose timestamps freely, so the difference may wrap. Readers wrap it back.
  const std::uint64_t time_delta = zigzag(static_cast<std::int64_t>(
      static_cast<std::uint64_t>(timestamp) - static_cast<std::uint64_t>(header_.base_timestamp)));
  const std::uint64_t offset_delta = zigzag(header_.last_offset_delta);
  const std::uint64_t header_count = zigzag(std::ssize(headers));

  std::size_t body = 1 + varint_size(time_delta) + varint_size(offset_delta) + stored_size(key) +
                     stored_size(value) + varint_size(header_count);
  for (const RawHeader& header : headers) {
    body += stored_size(header.name) + stored_size(header.value);
  }
  const std::uint64_t length = zigzag(static_cast<std::int64_t>(body));

  const std::size_t start = bytes_.size();
  const std::size_t end = start + varint_size(length) + body;
  bytes_.resize_and_overwrite(end + buffer_padding, [&](char* data, std::size_t) {
    char* at = write_varint(data + start, length);
    *at++ = 0;
    at = write_varint(write_varint(at, time_delta), offset_delta);
    at = write_sized(write_sized(at, key), value);
    at = write_varint(at, header_count);
    for (const RawHeader& header : headers) {
      at = write_sized(write_sized(at, header.name), header.value);
    }
    return end;
  });
}

std::string BatchBuilder::finish() {
  BatchHeader header = header_;
  if (empty()) header.attributes &= ~BatchHeader::codec_bits;
  header_.record_count = 0;

  std::string batch = std::exchange(bytes_, std::string(BatchHeader::size, '\0'));
  if (header.codec() != Codec::None) {
    std::string packed(BatchHeader::size, '\0');
    compress(header.codec(), Bytes(batch).substr(BatchHeader::size), packed);
    batch = std::move(packed);
  }
  seal_batch(header, batch.data(), batch.size());
  return batch;
}

}  // namespace sluice::wire
