#include "kafka/rdkafka/packer.h"

#include "kafka/protocol/compression.h"

namespace sluice::client::rdkafka {
namespace {

constexpr std::size_t chunk_size = 256 * kib;
/// A batch that has come this far is likely to fill up, so it gets all its room at once.
constexpr std::size_t growing_size = 16 * kib;

NullableBytes bytes_of(const void* data, std::size_t size) {
  if (data == nullptr) return std::nullopt;
  return Bytes(static_cast<const char*>(data), size);
}

}  // namespace

bool Packer::fits(const rd_kafka_message_t& message) const {
  return empty() || (builder_.accepts(message.offset) &&
                     builder_.size() + message.key_len + message.len <= chunk_size);
}

Result<std::size_t> Packer::add(const rd_kafka_message_t& message) {
  // From a broker of Kafka 2.7 or later, librdkafka misreads formats 0 and 1: a record with a key
  // comes out with neither key nor value, and one without never comes out at all.
  if (message.key == nullptr && message.len == 0 && rd_kafka_message_leader_epoch(&message) < 0) {
    return fail(Fault::Unsupported, "librdkafka cannot read the old record format at offset {}",
                message.offset);
  }
  headers_.clear();
  std::size_t size = message.key_len + message.len;
  rd_kafka_headers_t* headers = nullptr;
  if (const auto code = rd_kafka_message_headers(&message, &headers);
      code == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t value_size = 0;
    while (rd_kafka_header_get_all(headers, headers_.size(), &name, &value, &value_size) ==
           RD_KAFKA_RESP_ERR_NO_ERROR) {
      size += headers_.emplace_back(name, bytes_of(value, value_size)).name.size() + value_size;
    }
  } else if (code != RD_KAFKA_RESP_ERR__NOENT) {
    return fail(Fault::Corrupt, "the headers of the record at offset {} are corrupt",
                message.offset);
  }
  if (size > wire::max_batch_size) {
    return fail(Fault::Limit, "the record at offset {} passes the limit of {} MiB", message.offset,
                wire::max_batch_size / mib);
  }
  if (builder_.size() > growing_size) builder_.reserve(chunk_size + kib);
  builder_.add(message.offset, rd_kafka_message_timestamp(&message, nullptr),
               bytes_of(message.key, message.key_len), bytes_of(message.payload, message.len),
               headers_);
  return size;
}

Chunk Packer::finish(JobId job, Offset next) {
  if (empty()) return {.job = job, .next = next};
  std::string bytes = builder_.finish();
  const std::size_t size = bytes.size();
  bytes.append(buffer_padding, '\0');
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {job, {Bytes(*owner).substr(0, size)}, next, std::move(owner)};
}

}  // namespace sluice::client::rdkafka
