#include "kafka/rdkafka/consumer.h"

#include <algorithm>
#include <array>

namespace sluice::client::rdkafka {
namespace {

constexpr std::size_t messages_per_take = 256;
constexpr int refresh_milliseconds = 500;
constexpr std::chrono::milliseconds longest_fetch_wait{10'000};

}  // namespace

Result<std::unique_ptr<Consumer>> Consumer::open(const Properties& user,
                                                 const FetchOptions& options, const Tuning& tuning,
                                                 std::size_t batch_room) {
  const std::string fetch_bytes = std::to_string(std::max(tuning.fetch_bytes, kib));
  const bool committed = options.isolation == Isolation::Committed;
  // A broker gets one fetch at a time, so one that waits holds up every new job. But before Kafka
  // 3.8 it also gives up a read from tiered storage when that time is over.
  std::chrono::milliseconds wait(options.follow ? 200 : 5);
  if (tuning.stalled) wait = std::clamp(options.patience / 4, wait, longest_fetch_wait);
  Handle::Setup setup{
      .defaults = {{"fetch.error.backoff.ms", "50"}},
      .fixed = {
          {"check.crcs", "true"},
          {"enable.partition.eof", "true"},
          {"isolation.level", committed ? "read_committed" : "read_uncommitted"},
          {"fetch.min.bytes", "1"},
          {"fetch.wait.max.ms", std::to_string(wait.count())},
          {"fetch.max.bytes", fetch_bytes},
          {"max.partition.fetch.bytes", std::to_string(tuning.fetch_bytes)},
          // This may not exceed the fetch size. A larger batch still arrives, by itself.
          {"message.max.bytes", fetch_bytes},
          // This also bounds the buffer for zstd.
          {"receive.message.max.bytes", std::to_string(batch_room)},
          {"queued.min.messages", std::to_string(tuning.queued_records)},
          {"queued.max.messages.kbytes", std::to_string(tuning.queued_bytes / kib)},
          {"fetch.queue.backoff.ms", "2"},
      }};
  return std::make_unique<Consumer>(SLUICE_TRY(Handle::open(user, std::move(setup))), options);
}

Consumer::Consumer(Handle::Pointer handle, const FetchOptions& options)
    : handle_(std::move(handle)), queue_(rd_kafka_queue_new(handle_->get()), options.wake) {
  for (const Topic& topic : options.topics) topics_[topic.name].known = topic.partitions;
}

Consumer::~Consumer() {
  for (const auto& [name, open] : topics_) {
    for (const PartitionId id : open.started) rd_kafka_consume_stop(open.topic.get(), id);
  }
}

Result<> Consumer::start(const TopicPartition& partition, Offset from) {
  stop(partition);
  OpenTopic& open = topics_[partition.topic];
  if (!open.topic) {
    open.topic.reset(rd_kafka_topic_new(handle_->get(), partition.topic.c_str(), nullptr));
    if (!open.topic) return fail(to_error(rd_kafka_last_error()));
  }
  if (partition.partition >= open.known) refresh();
  if (rd_kafka_consume_start_queue(open.topic.get(), partition.partition, from, queue_.get()) !=
      0) {
    return fail(to_error(rd_kafka_last_error()));
  }
  open.started.insert(partition.partition);
  return {};
}

void Consumer::refresh() {
  const auto metadata = handle_->metadata(Handle::Topics::Known, refresh_milliseconds);
  if (!metadata) return;
  for (const auto& topic : std::span((*metadata)->topics, (*metadata)->topic_cnt)) {
    topics_[topic.topic].known = topic.partition_cnt;
  }
}

void Consumer::stop(const TopicPartition& partition) {
  OpenTopic& open = topics_[partition.topic];
  if (open.started.erase(partition.partition) > 0) {
    rd_kafka_consume_stop(open.topic.get(), partition.partition);
  }
}

void Consumer::take(std::deque<OwnedMessage>& messages) {
  std::array<rd_kafka_message_t*, messages_per_take> taken{};
  const auto count = rd_kafka_consume_batch_queue(queue_.get(), 0, taken.data(), taken.size());
  for (ssize_t i = 0; i < count; ++i) messages.emplace_back(taken[static_cast<std::size_t>(i)]);
}

}  // namespace sluice::client::rdkafka
