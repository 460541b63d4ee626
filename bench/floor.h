#pragma once

#include <atomic>
#include <cstdio>
#include <functional>
#include <mutex>

#include "kafka/direct/source.h"
#include "kafka/protocol/batch.h"

// Shared by the floors: programs that do the least work that a kind of read needs, which the
// benchmark compares Sluice with.

namespace sluice::client {

/// Hands a fetcher's batches to many threads, one at a time.
class Feed {
 public:
  /// `properties_file` may be null.
  Result<> start(const std::string& brokers, const std::string& name, const char* properties_file) {
    std::vector<Property> properties;
    if (properties_file != nullptr) properties = SLUICE_TRY(read_properties_file(properties_file));
    properties.push_back({"bootstrap.servers", brokers});
    source_ = SLUICE_TRY(open_direct_source(SLUICE_TRY(resolve_settings(properties))));
    const auto topics = SLUICE_TRY(source_->topics({&name, 1}, usual_wait));
    std::vector<TopicPartition> partitions;
    partitions.reserve(static_cast<std::size_t>(topics.front().partitions));
    for (PartitionId id = 0; id < topics.front().partitions; ++id) partitions.push_back({name, id});
    const auto starts =
        SLUICE_TRY(source_->offsets(partitions, earliest_time, Isolation::Committed));
    ends_ = SLUICE_TRY(source_->offsets(partitions, latest_time, Isolation::Committed));
    const auto wake = [this] {
      ++wakes_;
      wakes_.notify_all();
    };
    fetcher_ = SLUICE_TRY(source_->fetcher({.topics = topics, .wake = wake}));
    for (JobId job = 0; job < partitions.size(); ++job) {
      if (starts[job] >= ends_[job]) continue;
      fetcher_->start(job, partitions[job], starts[job], ends_[job]);
      ++open_jobs_;
    }
    return {};
  }

  /// Calls `use` with one batch after another, until none is left.
  Result<> drain(const std::function<Result<>(const wire::Batch&)>& use) {
    for (;;) {
      const Chunk chunk = SLUICE_TRY(take());
      if (chunk.batches.empty()) return {};
      for (const Bytes bytes : chunk.batches) {
        const auto batch = SLUICE_TRY(wire::parse_batch(bytes));
        SLUICE_TRY(use(batch));
      }
    }
  }

 private:
  Result<Chunk> take() {
    const std::lock_guard lock(mutex_);
    while (open_jobs_ > 0) {
      const unsigned seen = wakes_;
      auto event = fetcher_->next();
      if (!event) {
        wakes_.wait(seen);
        continue;
      }
      auto* const chunk = std::get_if<Chunk>(&*event);
      if (chunk == nullptr) {
        open_jobs_ = 0;
        return fail(Fault::Unavailable, "the topic could not be read whole");
      }
      if (chunk->next >= ends_[chunk->job]) --open_jobs_;
      if (!chunk->batches.empty()) return std::move(*chunk);
    }
    return Chunk();
  }

  std::mutex mutex_;
  std::atomic<unsigned> wakes_ = 0;
  std::vector<Offset> ends_;
  std::size_t open_jobs_ = 0;
  std::shared_ptr<Source> source_;
  std::unique_ptr<Fetcher> fetcher_;
};

/// A floor's `main`: prints what `measure` makes of the topic that the arguments name.
inline int run_floor(int argc, char** argv, Result<std::string> (*measure)(Feed&)) try {
  Feed feed;
  const Result<> started =
      argc == 3 || argc == 4
          ? feed.start(argv[1], argv[2], argv[3])
          : fail(Fault::Invalid, "the arguments are HOST:PORT TOPIC [PROPERTIES]");
  const auto line = started.and_then([&] { return measure(feed); });
  std::fprintf(line ? stdout : stderr, "%s\n", line ? line->c_str() : line.error().message.c_str());
  return line ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

}  // namespace sluice::client
