#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/timestamp.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::query {

using client::Offset;

/// The timestamps that a read returns, both ends included.
struct TimeRange {
  Timestamp first = std::numeric_limits<Timestamp>::min();
  Timestamp last = std::numeric_limits<Timestamp>::max();

  [[nodiscard]] bool holds(Timestamp time) const { return time >= first && time <= last; }
  bool operator==(const TimeRange&) const = default;
};

/// The offsets of a partition that are still to be read, from `from` up to but without `to`.
/// Going forward raises `from`; going newest first lowers `to`.
struct OffsetSpan {
  Offset from = 0;
  Offset to = 0;

  [[nodiscard]] bool empty() const { return from >= to; }
  bool operator==(const OffsetSpan&) const = default;
};

/// The settings that decide which records a read covers, and in what order.
struct ScanSettings {
  bool newest = false;
  bool follow = false;
  client::Isolation isolation = client::Isolation::Committed;
  TimeRange times;
  /// Records before this offset are passed over, in any partition.
  Offset first_offset = 0;
  /// How many more records a read of the most recent ones looks at.
  std::optional<std::uint64_t> window;

  bool operator==(const ScanSettings&) const = default;
};

/// What is left of a read that stopped early. It holds no filter text.
struct Cursor {
  struct Partition {
    client::PartitionId id = 0;
    OffsetSpan range;
    /// See `Cursor::has_key_ends`.
    Offset key_end = 0;

    bool operator==(const Partition&) const = default;
  };
  struct Topic {
    std::string name;
    std::string id;
    client::PartitionId partition_count = 0;
    std::vector<Partition> partitions;

    bool operator==(const Topic&) const = default;
  };

  ScanSettings settings;
  std::vector<Topic> topics;
  /// It continues `Search::latest` newest first. Records up to each partition's `key_end` replace
  /// older ones, though they have left its range.
  bool has_key_ends = false;

  bool operator==(const Cursor&) const = default;
};

/// One word that is safe in a shell and a URL. Users store these: docs/reading.md gives the format,
/// and every later release must read it.
std::string encode_cursor(const Cursor& cursor);

/// Ignores white space and quotes around the cursor.
Result<Cursor> decode_cursor(std::string_view text);

}  // namespace sluice::query
