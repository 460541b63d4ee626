#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "kafka/rdkafka/handle.h"
#include "kafka/rdkafka/tuner.h"

namespace sluice::client::rdkafka {

/// Feeds any partitions into one queue. It uses librdkafka's simple consumer, which needs no group
/// and so neither a coordinator nor a permission for one. One thread calls it.
class Consumer {
 public:
  static Result<std::unique_ptr<Consumer>> open(const Properties& user, const FetchOptions& options,
                                                const Tuning& tuning, std::size_t batch_room);

  Consumer(Handle::Pointer handle, const FetchOptions& options);
  ~Consumer();

  Handle& handle() { return *handle_; }

  /// Whatever is still queued from an earlier start of the partition is dropped.
  Result<> start(const TopicPartition& partition, Offset from);
  void stop(const TopicPartition& partition);

  /// Fetches the metadata of the started topics, waiting briefly. Left alone, librdkafka takes
  /// many seconds to look for a new partition, and minutes to find a crashed leader's successor.
  void refresh();

  /// Appends some of the queued messages, without waiting. They must not outlive this object.
  void take(std::deque<OwnedMessage>& messages);

 private:
  struct OpenTopic {
    Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic;
    /// librdkafka knows of at least this many partitions.
    PartitionId known = 0;
    std::set<PartitionId> started;
  };

  Handle::Pointer handle_;
  WakingQueue queue_;
  std::map<std::string, OpenTopic> topics_;
};

}  // namespace sluice::client::rdkafka
