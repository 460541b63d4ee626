#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "proxy/chain/records/filtering.h"

namespace sluice::proxy {

/// The offsets from `first` to `last`.
struct OffsetRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

/// One partition's data in a response.
struct FetchedPartition {
  struct Aborted {
    std::int64_t producer_id = 0;
    std::int64_t first_offset = 0;
  };

  std::int32_t partition = 0;
  Bytes records;
  /// The offset that the client asked for. A batch may begin before it.
  std::int64_t from = 0;
  /// The aborted transactions, whose records are left out. Only a read_committed client is given
  /// any.
  std::vector<Aborted> aborted;
  /// For a share group: what the client has acquired, in order. Nothing may be held back for later.
  std::optional<std::vector<OffsetRange>> acquired;
  /// Whether to leave further batches for the next fetch, as this one has taken long.
  std::function<bool()> late;
};

/// What a client may have of a `FetchedPartition`.
struct FilteredPartition {
  struct Failure {
    std::int64_t offset = 0;
    bool retriable = false;
    std::string reason;
  };

  /// The rewritten records, or none if they go on as they came.
  std::optional<std::string> records;
  /// The first record that the client wants and cannot have.
  std::optional<Failure> failure;
  /// Nothing comes before `failure`, so the client is to be told of it now.
  bool blocked = false;
  /// Filtering stopped at a record that may work later, whether or not that was the first failure.
  bool stalled = false;
  /// For a share group: the offsets that failed, in order.
  std::vector<OffsetRange> failed;
  RecordCounts counts;
};

/// Runs one of `rule`'s filters over a partition's data. It may block, so call it on a worker
/// thread.
FilteredPartition filter_partition(const FetchedPartition& fetched, const RecordRule& rule);

/// The topics whose records cannot be filtered for now, each with data to try again on. Every share
/// fetch of a record uses up one of its deliveries, and then the broker archives it. So it is the
/// proxy that retries, for all of a filter's connections. Any thread may call it.
class ShareStalls {
 public:
  /// Copies data that had a failure which is worth a retry.
  void note(const std::string& topic, const FetchedPartition& fetched);

  [[nodiscard]] bool has(const std::string& topic) const { return find(topic) != nullptr; }

  /// Filters the topic's data again, and says whether it still stalls. If not, it is forgotten. For
  /// a worker thread.
  bool lasts(const std::string& topic, const RecordRule& rule);

 private:
  struct Stall {
    std::string records;
    FetchedPartition fetched;
  };

  [[nodiscard]] std::shared_ptr<const Stall> find(const std::string& topic) const;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Stall>> stalls_;
};

}  // namespace sluice::proxy
