#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "kafka/client/source.h"
#include "kafka/protocol/batch.h"

namespace sluice::test {

struct StoredRecord {
  client::Offset offset = 0;
  std::int64_t timestamp = 0;
  std::optional<std::string> key;
  std::optional<std::string> value;
  /// The value of the header "h".
  std::optional<std::string> header;
};

/// One partition, as a broker would keep it.
struct Log {
  struct Batch {
    client::Offset first = 0;
    client::Offset last = 0;
    std::string bytes;
    /// The fetch fails here.
    std::optional<Error> failure;
  };

  std::vector<StoredRecord> records;
  std::vector<Batch> batches;
  client::Offset end = 0;
  /// Retention deletes the offsets before this once a read has been planned.
  client::Offset doomed = 0;
  /// Retention has deleted the offsets before this.
  client::Offset start = 0;
  /// Where each leader epoch begins. New batches have the last.
  std::vector<client::Offset> epoch_starts{0};

  /// Removes the records that `is_gone` picks, and keeps the offsets of the others.
  void compact(const std::function<bool(const StoredRecord&)>& is_gone);
  /// Drops the last batches, and begins a new epoch, as an unclean election does.
  void truncate(std::size_t kept_batches);

  /// Adds a batch. Its records' offsets count from the end of the log.
  Log& append(std::vector<StoredRecord> batch, wire::Compression codec = wire::Compression::None);
  /// Adds a batch with a record for each value, stamped with its offset.
  Log& append_values(const std::vector<std::string>& values);
};

/// The topic "t", held in memory. Its fetcher cuts ranges into chunks, and interleaves them, at
/// random, which a real broker cannot be made to do.
class MemorySource final : public client::Source {
 public:
  explicit MemorySource(std::size_t partitions, std::uint32_t seed = 1)
      : logs(partitions), random_(seed) {}

  Result<std::vector<client::Topic>> topics(std::span<const std::string> names,
                                            std::chrono::milliseconds wait) override;
  Result<std::vector<client::Offset>> offsets(std::span<const client::TopicPartition> partitions,
                                              std::int64_t time,
                                              client::Isolation isolation) override;
  Result<std::vector<client::Offset>> committed(
      const std::string& group, std::span<const client::TopicPartition> partitions) override;
  Result<std::vector<client::Offset>> epoch_ends(
      std::span<const client::LeaderEpoch> epochs) override;
  Result<std::unique_ptr<client::Fetcher>> fetcher(client::FetchOptions options) override;
  [[nodiscard]] std::string_view name() const override { return fell_back_ ? "spare" : "memory"; }
  Result<bool> fall_back() override {
    if (!spare_logs || fell_back_) return false;
    logs = *spare_logs;
    return fell_back_ = true;
  }

  std::vector<Log> logs;
  /// What it reads once it has fallen back.
  std::optional<std::vector<Log>> spare_logs;
  std::string topic_id = "0123456789abcdef";

 private:
  std::mt19937 random_;
  bool fell_back_ = false;
};

}  // namespace sluice::test
