#include "kafka/rdkafka/objects.h"

#include "base/core/strings.h"
#include "sluice/wire/error_code.h"

namespace sluice::client::rdkafka {

WakingQueue::WakingQueue(rd_kafka_queue_t* queue, std::function<void()> wake)
    : queue_(queue), wake_(std::move(wake)) {
  if (!wake_) return;
  rd_kafka_queue_cb_event_enable(
      queue, [](rd_kafka_t*, void* self) { static_cast<WakingQueue*>(self)->wake_(); }, this);
}

WakingQueue::~WakingQueue() { rd_kafka_queue_cb_event_enable(get(), nullptr, nullptr); }

PartitionList make_list(std::span<const TopicPartition> partitions, Offset offset) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(partitions.size())));
  for (const auto& [topic, partition] : partitions) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  }
  return list;
}

std::span<const rd_kafka_topic_partition_t> entries(const rd_kafka_topic_partition_list_t* list) {
  if (list == nullptr) return {};
  return {list->elems, static_cast<std::size_t>(list->cnt)};
}

Error to_error(rd_kafka_resp_err_t code) {
  if (code > RD_KAFKA_RESP_ERR__END) return wire::to_error(static_cast<wire::ErrorCode>(code));
  std::string_view text = rd_kafka_err2str(code);
  if (text.starts_with("Local: ")) text.remove_prefix(7);
  switch (code) {
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__UNDERFLOW:
      return {Fault::Corrupt, "a batch is corrupt: its checksum or its format is wrong"};
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
      return {Fault::Corrupt, "a batch is corrupt or too large: it does not decompress"};
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
      return {Fault::Corrupt, "a batch is corrupt: its format or compression is unknown"};
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
      return wire::to_error(wire::ErrorCode::UnknownTopicOrPartition);
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
      return {Fault::Unsupported, "the broker is too old for this request"};
    case RD_KAFKA_RESP_ERR__INVALID_ARG:
    case RD_KAFKA_RESP_ERR__FATAL:
      return {Fault::Invalid, "librdkafka reports: " + ascii_lower(text)};
    default:
      return {Fault::Unavailable, "the cluster did not answer: " + ascii_lower(text)};
  }
}

Result<> check(rd_kafka_resp_err_t code) {
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return fail(to_error(code));
  return {};
}

Result<> check(const rd_kafka_error_t* error) {
  return error == nullptr ? Result<>() : check(rd_kafka_error_code(error));
}

std::string name_of(const TopicPartition& partition) {
  return "topic " + partition.topic + " partition " + std::to_string(partition.partition);
}

}  // namespace sluice::client::rdkafka
