#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <span>

#include "base/core/owned.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

// Ownership of librdkafka's objects, and conversions to and from them.

namespace sluice::client::rdkafka {

using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using OwnedMessage = Owned<rd_kafka_message_t, rd_kafka_message_destroy>;
using Metadata = Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

/// A queue that calls `wake`, from any thread, when it stops being empty.
class WakingQueue {
 public:
  WakingQueue(rd_kafka_queue_t* queue, std::function<void()> wake);
  WakingQueue(const WakingQueue&) = delete;
  WakingQueue& operator=(const WakingQueue&) = delete;
  ~WakingQueue();

  [[nodiscard]] rd_kafka_queue_t* get() const { return queue_.get(); }

 private:
  Queue queue_;
  std::function<void()> wake_;
};

PartitionList make_list(std::span<const TopicPartition> partitions,
                        Offset offset = RD_KAFKA_OFFSET_INVALID);

/// The elements of a list, or none for null.
std::span<const rd_kafka_topic_partition_t> entries(const rd_kafka_topic_partition_list_t* list);

inline TopicPartition partition_of(const rd_kafka_topic_partition_t& entry) {
  return {entry.topic, entry.partition};
}

/// The array that one of librdkafka's `T** get(object, size_t* count)` functions returns.
template <typename Get, typename Object>
auto array_of(Get get, Object* object) {
  std::size_t count = 0;
  auto* items = get(object, &count);
  return std::span(items, count);
}

/// The error for one of librdkafka's codes: `Fault::Unavailable` when trying again may work.
Error to_error(rd_kafka_resp_err_t code);

Result<> check(rd_kafka_resp_err_t code);

/// Null is success.
Result<> check(const rd_kafka_error_t* error);

/// "topic NAME partition N", for errors.
std::string name_of(const TopicPartition& partition);

}  // namespace sluice::client::rdkafka
