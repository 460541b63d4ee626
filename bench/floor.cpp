// The least that any search of a topic has to do: fetch every batch, check it and decompress it.
// Prints the number of records.

#include <atomic>
#include <cstdio>
#include <mutex>
#include <thread>

#include "base/cores.h"
#include "client/direct/source.h"
#include "wire/compression.h"

namespace {

using namespace sluice;
using namespace sluice::client;

/// Hands a fetcher's batches to many threads, one at a time.
class Feed {
 public:
  Result<> start(Source& source, const std::string& name) {
    const auto topics = SLUICE_TRY(source.topics({&name, 1}, usual_wait));
    std::vector<TopicPartition> partitions;
    partitions.reserve(static_cast<std::size_t>(topics.front().partitions));
    for (PartitionId id = 0; id < topics.front().partitions; ++id) partitions.push_back({name, id});
    const auto starts = SLUICE_TRY(source.offsets(partitions, earliest_time, Isolation::Committed));
    ends_ = SLUICE_TRY(source.offsets(partitions, latest_time, Isolation::Committed));
    const auto wake = [this] {
      ++wakes_;
      wakes_.notify_all();
    };
    fetcher_ = SLUICE_TRY(source.fetcher({.topics = topics, .wake = wake}));
    for (JobId job = 0; job < partitions.size(); ++job) {
      if (starts[job] >= ends_[job]) continue;
      fetcher_->start(job, partitions[job], starts[job], ends_[job]);
      ++open_jobs_;
    }
    return {};
  }

  /// Decompresses batches until none is left, and counts their records.
  Result<std::int64_t> drain() {
    wire::Decompressor decompressor;
    std::int64_t records = 0;
    for (;;) {
      const Chunk chunk = SLUICE_TRY(take());
      if (chunk.batches.empty()) return records;
      for (const Bytes bytes : chunk.batches) {
        const auto batch = SLUICE_TRY(wire::parse_batch(bytes));
        SLUICE_TRY(decompressor.records(batch));
        records += batch.header.record_count;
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
  std::unique_ptr<Fetcher> fetcher_;
};

/// `properties_file` may be null.
Result<std::int64_t> count_records(const std::string& brokers, const std::string& topic,
                                   const char* properties_file) {
  std::vector<Property> properties;
  if (properties_file != nullptr) properties = SLUICE_TRY(read_properties_file(properties_file));
  properties.push_back({"bootstrap.servers", brokers});
  const auto source = SLUICE_TRY(open_direct_source(SLUICE_TRY(resolve_settings(properties))));
  Feed feed;
  SLUICE_TRY(feed.start(*source, topic));
  std::vector<Result<std::int64_t>> counts(usable_cores());
  {
    std::vector<std::jthread> threads;
    threads.reserve(counts.size());
    for (auto& count : counts) threads.emplace_back([&] { count = feed.drain(); });
  }
  std::int64_t total = 0;
  for (const auto& count : counts) total += SLUICE_TRY(count);
  return total;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto total = argc == 3 || argc == 4
                         ? count_records(argv[1], argv[2], argv[3])
                         : fail(Fault::Invalid, "usage: sluice_floor HOST:PORT TOPIC [PROPERTIES]");
  std::fprintf(total ? stdout : stderr, "%s\n",
               total ? std::to_string(*total).c_str() : total.error().message.c_str());
  return total ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
