#include "engine/scan/memory_source.h"

#include <algorithm>
#include <stdexcept>

#include "kafka/protocol/batch_builder.h"

namespace sluice::test {
namespace {

using client::Offset;

class MemoryFetcher final : public client::Fetcher {
 public:
  MemoryFetcher(const std::vector<Log>& logs, std::mt19937& random)
      : logs_(logs), random_(random) {}

  void start(client::JobId id, const client::TopicPartition& partition, Offset from,
             Offset to) override {
    const Log* const log = &logs_.at(static_cast<std::size_t>(partition.partition));
    if (from >= to || std::ranges::contains(jobs_, log, &Job::log))
      throw std::logic_error("a job breaks the contract");
    jobs_.push_back({id, log, from, to});
  }

  void cancel(client::JobId id) override {
    std::erase_if(jobs_, [id](const Job& job) { return job.id == id; });
  }

  std::optional<client::FetchEvent> next() override {
    if (jobs_.empty()) return std::nullopt;
    Job& job = jobs_[random_() % jobs_.size()];
    client::FetchEvent event = advance(job);
    if (job.from >= job.to) cancel(job.id);
    return event;
  }

 private:
  struct Job {
    client::JobId id;
    const Log* log;
    Offset from;
    Offset to;
  };

  client::FetchEvent advance(Job& job) {
    const Log& log = *job.log;
    if (job.from < log.doomed)
      return client::Lost{job.id, std::exchange(job.from, log.doomed), log.doomed};
    auto batch = std::ranges::lower_bound(log.batches, job.from, {}, &Log::Batch::last);
    client::Chunk chunk{.job = job.id, .next = job.from};
    for (auto left = 1 + random_() % 4; left > 0 && chunk.next < job.to; --left, ++batch) {
      if (batch == log.batches.end() || batch->first >= job.to) {
        chunk.next = job.to;
      } else if (!batch->failure) {
        chunk.batches.push_back(batch->bytes);
        chunk.next = batch->last + 1;
        continue;
      } else if (chunk.batches.empty()) {
        job.from = job.to;
        return client::Failed{job.id, *batch->failure};
      }
      break;
    }
    job.from = chunk.next;
    return chunk;
  }

  const std::vector<Log>& logs_;
  std::mt19937& random_;
  std::vector<Job> jobs_;
};

std::string batch_of(std::span<const StoredRecord> records, wire::Compression codec,
                     std::int32_t epoch) {
  wire::BatchBuilder builder(
      {.leader_epoch = epoch, .attributes = static_cast<std::int16_t>(codec)});
  for (const StoredRecord& record : records) {
    const wire::RawHeader header{"h", record.header};
    builder.add(record.offset, record.timestamp, record.key, record.value,
                std::span(&header, record.header ? 1 : 0));
  }
  return builder.finish();
}

}  // namespace

Log& Log::append(std::vector<StoredRecord> batch, wire::Compression codec) {
  for (StoredRecord& record : batch) {
    record.offset += end;
    records.push_back(record);
  }
  const auto epoch = static_cast<std::int32_t>(epoch_starts.size() - 1);
  batches.push_back({batch.front().offset, batch.back().offset, batch_of(batch, codec, epoch)});
  end = batch.back().offset + 1;
  return *this;
}

void Log::compact(const std::function<bool(const StoredRecord&)>& is_gone) {
  std::erase_if(records, is_gone);
  for (const Batch& old : std::exchange(batches, {})) {
    const std::span left(std::ranges::lower_bound(records, old.first, {}, &StoredRecord::offset),
                         std::ranges::upper_bound(records, old.last, {}, &StoredRecord::offset));
    if (left.empty()) continue;
    const std::int32_t epoch = wire::parse_batch(old.bytes)->header.leader_epoch;
    batches.push_back(
        {left.front().offset, left.back().offset, batch_of(left, wire::Compression::None, epoch)});
  }
}

void Log::truncate(std::size_t kept_batches) {
  if (kept_batches < batches.size()) end = std::max(batches[kept_batches].first, start);
  compact([this](const StoredRecord& record) { return record.offset >= end; });
  for (Offset& epoch_start : epoch_starts) epoch_start = std::min(epoch_start, end);
  epoch_starts.push_back(end);
}

Log& Log::append_values(const std::vector<std::string>& values) {
  std::vector<StoredRecord> batch;
  for (const auto& value : values) {
    const auto place = static_cast<Offset>(batch.size());
    batch.push_back({.offset = place, .timestamp = end + place, .value = value});
  }
  return append(std::move(batch));
}

Result<std::vector<client::Topic>> MemorySource::topics(std::span<const std::string> /*names*/,
                                                        std::chrono::milliseconds /*wait*/) {
  return std::vector<client::Topic>{{"t", topic_id, static_cast<client::PartitionId>(logs.size())}};
}

Result<std::vector<Offset>> MemorySource::offsets(
    std::span<const client::TopicPartition> partitions, std::int64_t time,
    client::Isolation /*isolation*/) {
  std::vector<Offset> found;
  for (const auto& partition : partitions) {
    const Log& log = logs.at(static_cast<std::size_t>(partition.partition));
    const auto first = std::ranges::find_if(
        log.records, [&](const StoredRecord& record) { return record.timestamp >= time; });
    if (time < 0) {
      found.push_back(time == client::latest_time ? log.end : log.start);
    } else {
      found.push_back(first == log.records.end() ? -1 : first->offset);
    }
  }
  return found;
}

Result<std::vector<Offset>> MemorySource::committed(
    const std::string& /*group*/, std::span<const client::TopicPartition> partitions) {
  return std::vector<Offset>(partitions.size(), -1);
}

Result<std::vector<Offset>> MemorySource::epoch_ends(std::span<const client::LeaderEpoch> epochs) {
  std::vector<Offset> ends;
  for (const auto& [partition, epoch] : epochs) {
    const Log& log = logs.at(static_cast<std::size_t>(partition.partition));
    const auto next = static_cast<std::size_t>(epoch) + 1;
    ends.push_back(next < log.epoch_starts.size() ? log.epoch_starts[next] : log.end);
  }
  return ends;
}

Result<std::unique_ptr<client::Fetcher>> MemorySource::fetcher(client::FetchOptions /*options*/) {
  return std::make_unique<MemoryFetcher>(logs, random_);
}

}  // namespace sluice::test
