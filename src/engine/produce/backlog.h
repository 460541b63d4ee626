#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/produce/feed.h"
#include "engine/produce/input_record.h"
#include "engine/produce/sorted_index.h"
#include "kafka/rdkafka/producer.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Where a record of an input was stored.
struct StoredPosition {
  /// A number for its topic and partition. 0 when it has no offset.
  std::int64_t log = 0;
  client::Offset offset = 0;
  Timestamp time = 0;
  /// The input has had a later record of the same log.
  bool late = false;
};

/// Follows the offsets of an input, partition by partition.
class Origins {
 public:
  Result<StoredPosition> note(const InputRecord& draft);

 private:
  struct Progress {
    std::int64_t log;
    client::Offset highest;
  };

  /// By the hash of the topic's name, as an input may make that any size.
  std::map<std::pair<std::size_t, client::PartitionId>, Progress> logs_;
};

/// Records that wait on disk for the end of their input. If any was late, they are given back with
/// each log's in offset order, and the logs merged by time. Otherwise they keep their order. Not
/// thread-safe.
class Backlog {
 public:
  /// `keep` has to outlive it.
  explicit Backlog(const SpoolWriter& keep) : keep_(keep), by_offset_(keep), by_time_(keep) {}

  Result<> add(const client::Outgoing& record, const StoredPosition& origin);

  /// Called once, between the last `add` and the first `next`.
  Result<> sort(const Tick& tick);

  /// Nothing at the end. The record's views last until the next call.
  Result<std::optional<client::Outgoing>> next();

  /// The lowest number among the records that `next` has not given. It gives none after this.
  std::optional<std::uint64_t> first_left();

 private:
  /// What comes before each record's parts in the spool.
  struct Front {
    std::uint64_t size = 0;
    std::uint64_t number = 0;
    std::optional<client::PartitionId> partition;
    std::optional<Timestamp> timestamp;
  };

  Result<Bytes> view(std::uint64_t position, std::size_t size);

  const SpoolWriter& keep_;
  Spool spool_;
  SortedIndex by_offset_;
  SortedIndex by_time_;
  bool any_late_ = false;
  bool sorted_ = false;
  std::optional<std::uint64_t> first_number_;
  /// Of the next record, when they keep their order.
  std::uint64_t position_ = 0;
  /// A stretch of the spool, or the record that is being added.
  std::string window_;
  std::uint64_t window_start_ = 0;
  std::vector<wire::RawHeader> headers_;
};

}  // namespace sluice::produce
