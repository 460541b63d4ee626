#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/produce/input.h"
#include "engine/produce/sorted_index.h"
#include "kafka/client/producer.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Where Kafka had stored a record of an input. A log is one partition of one topic.
struct StoredPosition {
  /// Numbers the record's log, from 1. 0 when the record has no offset.
  std::int64_t log = 0;
  client::Offset offset = 0;
  Timestamp time = 0;
  /// The input has had a later record of the same log.
  bool late = false;
};

/// Follows the offsets of an input, partition by partition, to find records that are out of order.
class InputOffsets {
 public:
  Result<StoredPosition> note(const InputRecord& record);

 private:
  struct Progress {
    std::int64_t log;
    client::Offset highest;
  };

  /// By the hash of the topic's name, as a name in an input may be of any size.
  std::map<std::pair<std::size_t, client::PartitionId>, Progress> logs_;
};

/// Records that wait on disk for the end of their input. If any was out of order, each partition's
/// are given back by offset, and the partitions are merged by time. Otherwise they keep their
/// order. Not thread-safe.
class Backlog {
 public:
  /// `keep` has to outlive the backlog.
  explicit Backlog(const spill::SpoolWriter& keep)
      : keep_(keep), by_offset_(keep), by_time_(keep) {}

  Result<> add(const client::Outgoing& record, const StoredPosition& origin);

  /// Called once, between the last `add` and the first `next`.
  Result<> sort(const Tick& tick);

  /// Nothing at the end. The record's views last until the next call.
  Result<std::optional<client::Outgoing>> next();

  /// The lowest number among the records that `next` has not given. Do not call `next` afterwards.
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

  const spill::SpoolWriter& keep_;
  spill::Spool spool_;
  SortedIndex by_offset_;
  SortedIndex by_time_;
  bool any_late_ = false;
  bool sorted_ = false;
  std::optional<std::uint64_t> first_number_;
  /// Where the next record starts in the spool.
  std::uint64_t position_ = 0;
  /// A stretch of the spool, or the record that is being added.
  std::string window_;
  std::uint64_t window_start_ = 0;
  std::vector<wire::RawHeader> headers_;
};

}  // namespace sluice::produce
