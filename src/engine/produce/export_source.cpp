#include "engine/produce/export_source.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory_resource>

#include "base/core/units.h"
#include "engine/produce/line_reader.h"
#include "engine/produce/sorted_log.h"
#include "kafka/client/topic_names.h"

namespace sluice::produce {
namespace {

using client::Offset;
using client::PartitionId;
using client::TopicPartition;

/// A read plans for each partition up to the highest, whether it has records or not.
constexpr std::int64_t most_partitions = 200'000;

struct Partition {
  SortedLog log;
  /// Records that have not gone into the log yet.
  std::vector<ExportedRecord> held;
};

struct StoredTopic {
  std::map<PartitionId, Partition> partitions;
  /// The count and the digest stand in for a topic id, so that a cursor is not used on another
  /// export.
  std::uint64_t records = 0;
  std::uint64_t digest = 0;

  [[nodiscard]] PartitionId size() const {
    return partitions.empty() ? 0 : partitions.rbegin()->first + 1;
  }
};

/// The records of an export, by topic and partition.
class Store {
 public:
  Result<> load(RecordInput& input, std::size_t memory, Warner& warner) {
    for (InputRecord record; SLUICE_TRY(input.next(record));) {
      SLUICE_TRY(at_line(record.line, hold(record)));
      if (held_size_ >= memory) SLUICE_TRY(spill());
    }
    SLUICE_TRY(spill());
    std::uint64_t repeats = 0;
    for (auto& [name, topic] : topics_) {
      for (auto& [id, partition] : topic.partitions) {
        SLUICE_TRY(partition.log.finish());
        repeats += partition.log.repeats();
      }
    }
    if (repeats > 0) {
      warner.warn(formatted("the export repeats records, which are read once each: {} {} left out",
                            format_count(repeats), repeats == 1 ? "line is" : "lines are"));
    }
    return {};
  }

  [[nodiscard]] const auto& topics() const { return topics_; }
  [[nodiscard]] const spill::Spool& spool() const { return spool_; }

  /// Null for a partition with no records.
  [[nodiscard]] const SortedLog* log_of(const TopicPartition& place) const {
    const auto topic = topics_.find(place.topic);
    if (topic == topics_.end()) return nullptr;
    const auto partition = topic->second.partitions.find(place.partition);
    return partition == topic->second.partitions.end() ? nullptr : &partition->second.log;
  }

 private:
  Result<> hold(const InputRecord& record) {
    if (record.topic.empty() || !record.partition || !record.offset || !record.timestamp)
      return fail(Fault::Invalid,
                  "a record to read needs a topic, partition, offset and timestamp");
    auto known = topics_.find(record.topic);
    if (known == topics_.end()) {
      if (!client::is_topic_name(record.topic))
        return fail(Fault::Invalid, "topic: this is not a name that Kafka allows");
      known = topics_.emplace(record.topic, StoredTopic()).first;
    }
    StoredTopic& topic = known->second;
    partition_count_ +=
        std::max<std::int64_t>(std::int64_t{*record.partition} + 1 - topic.size(), 0);
    if (partition_count_ > most_partitions)
      return fail(Fault::Limit, "the topics have more than {} partitions", most_partitions);

    ++topic.records;
    for (const std::int64_t part :
         {std::int64_t{*record.partition}, *record.offset, *record.timestamp})
      topic.digest = (topic.digest ^ static_cast<std::uint64_t>(part)) * 0x100000001B3;  // FNV-1a

    const std::span headers = room<wire::RawHeader>(record.headers.size());
    for (std::size_t i = 0; i < headers.size(); ++i) {
      std::construct_at(&headers[i], *copy(record.headers[i].name), copy(record.headers[i].value));
    }
    topic.partitions.try_emplace(*record.partition, SortedLog(spool_))
        .first->second.held.push_back({*record.offset, *record.timestamp, record.line,
                                       copy(record.key.bytes), copy(record.value.bytes), headers});
    held_size_ += sizeof(ExportedRecord);
    return {};
  }

  template <typename T>
  std::span<T> room(std::size_t count) {
    if (count == 0) return {};
    held_size_ += count * sizeof(T);
    return {static_cast<T*>(arena_.allocate(count * sizeof(T), alignof(T))), count};
  }

  NullableBytes copy(NullableBytes bytes) {
    if (!bytes) return std::nullopt;
    const std::span place = room<char>(bytes->size());
    std::ranges::copy(*bytes, place.begin());
    return Bytes(place.data(), place.size());
  }

  Result<> spill() {
    for (auto& [name, topic] : topics_) {
      for (auto& [id, partition] : topic.partitions) {
        auto held = std::exchange(partition.held, {});
        if (!held.empty()) SLUICE_TRY(partition.log.add(held));
      }
    }
    arena_.release();
    held_size_ = 0;
    return {};
  }

  spill::Spool spool_;
  std::map<std::string, StoredTopic, std::less<>> topics_;
  std::int64_t partition_count_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
  std::size_t held_size_ = 0;
};

/// Reads a batch only when it is asked for one, so memory is bounded by what the caller holds.
class ExportFetcher final : public client::Fetcher {
 public:
  explicit ExportFetcher(const Store& store) : store_(store) {}

  void start(client::JobId id, const TopicPartition& partition, Offset from, Offset to) override {
    std::span<const SpooledBatch> batches;
    if (const SortedLog* const log = store_.log_of(partition)) batches = log->batches();
    const auto first = std::ranges::lower_bound(batches, from, {}, &SpooledBatch::last);
    const auto last = std::ranges::lower_bound(batches, to, {}, &SpooledBatch::first);
    jobs_.push_back({id, {first, last}, to});
  }

  void cancel(client::JobId id) override {
    std::erase_if(jobs_, [id](const Job& job) { return job.id == id; });
  }

  std::optional<client::FetchEvent> next() override {
    if (jobs_.empty()) return std::nullopt;
    Job job = jobs_.front();
    jobs_.pop_front();
    client::Chunk chunk{.job = job.id, .next = job.to};
    if (job.batches.empty()) return chunk;

    const SpooledBatch& batch = job.batches.front();
    const auto bytes = std::make_shared<std::string>();
    bytes->reserve(batch.size + buffer_padding);
    if (auto read = store_.spool().read(batch.position, batch.size, *bytes); !read)
      return client::Failed{job.id, std::move(read).error()};
    bytes->append(buffer_padding, '\0');
    chunk.batches = {Bytes(*bytes).substr(0, batch.size)};
    chunk.owner = bytes;
    job.batches = job.batches.subspan(1);
    if (!job.batches.empty()) {
      chunk.next = job.batches.front().first;
      jobs_.push_back(job);
    }
    return chunk;
  }

 private:
  struct Job {
    client::JobId id;
    std::span<const SpooledBatch> batches;
    Offset to;
  };

  const Store& store_;
  std::deque<Job> jobs_;
};

class ExportSource final : public client::Source {
 public:
  Store& store() { return store_; }

  [[nodiscard]] std::string_view name() const override { return "file"; }

  Result<std::vector<client::Topic>> topics(std::span<const std::string> names,
                                            std::chrono::milliseconds /*wait*/) override {
    std::vector<client::Topic> found;
    const auto add = [&](const std::string& name, const StoredTopic& topic) {
      std::string id;
      append_big_endian(id, topic.records);
      append_big_endian(id, topic.digest);
      found.push_back({name, id, std::max(topic.size(), 1)});
    };
    const auto& stored = store_.topics();
    if (names.empty()) {
      for (const auto& [name, topic] : stored) add(name, topic);
    }
    for (const std::string& name : names) {
      if (const auto topic = stored.find(name); topic != stored.end()) {
        add(name, topic->second);
      } else if (stored.empty()) {
        add(name, {});  // An empty export may be of any topic.
      } else {
        return fail(Fault::NotFound, "topic {} is not in the export", name);
      }
    }
    return found;
  }

  Result<std::vector<Offset>> offsets(std::span<const TopicPartition> partitions, std::int64_t time,
                                      client::Isolation /*isolation*/) override {
    std::vector<Offset> found;
    for (const TopicPartition& partition : partitions) {
      const SortedLog* const log = store_.log_of(partition);
      if (log == nullptr) {
        found.push_back(time == client::earliest_time || time == client::latest_time ? 0 : -1);
      } else if (time == client::earliest_time) {
        found.push_back(log->batches().front().first);
      } else if (time == client::latest_time) {
        found.push_back(log->batches().back().last + 1);
      } else if (time == client::newest_stamp) {
        found.push_back(std::ranges::max(log->batches(), {}, &SpooledBatch::newest).newest);
      } else {
        found.push_back(SLUICE_TRY(log->offset_at(time)));
      }
    }
    return found;
  }

  Result<std::vector<Offset>> committed(const std::string& /*group*/,
                                        std::span<const TopicPartition> /*partitions*/) override {
    return fail(Fault::Invalid, "an export has no groups");
  }

  Result<std::unique_ptr<client::Fetcher>> fetcher(client::FetchOptions options) override {
    if (options.follow) return fail(Fault::Invalid, "an export cannot be followed");
    return std::make_unique<ExportFetcher>(store_);
  }

 private:
  Store store_;
};

}  // namespace

Result<std::unique_ptr<client::Source>> open_export(Feed& feed, Warner& warner,
                                                    std::size_t memory) {
  const Tick tick = [] { return Result<>(); };
  auto source = std::make_unique<ExportSource>();
  SLUICE_TRY(source->store().load(*export_input({feed, tick, warner}), memory, warner));
  return source;
}

}  // namespace sluice::produce
