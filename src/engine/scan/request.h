#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/core/timestamp.h"
#include "engine/filter/filter.h"
#include "engine/mask/mask.h"
#include "engine/query/cursor.h"
#include "engine/scan/summary.h"
#include "engine/script/admission.h"
#include "formats/serde/serde.h"
#include "kafka/client/source.h"

namespace sluice::scan {

struct StartOffset {
  Offset offset;
};
struct StartTime {
  Timestamp time;
};
struct StartGroup {
  std::string name;
};

/// With none given, a read starts at the beginning, and one that follows starts at the end.
using Start = std::variant<std::monostate, StartOffset, StartTime, StartGroup>;

/// How one topic's records are decoded.
struct Decoding {
  serde::Serdes serdes;
  /// False when the value's serde is only the default, so that the read warns if it looks wrong.
  bool value_chosen = false;
  bool key_chosen = false;
  /// For the sink, when matches are shown in another style than the one that filters see.
  std::optional<serde::Serdes> shown;
  /// Set when the reader may not see everything.
  std::shared_ptr<const mask::Masking> masking;
};

/// Everything that a read is asked to do.
struct ReadRequest {
  std::vector<std::string> topics;              ///< Names or globs.
  std::vector<client::PartitionId> partitions;  ///< Empty for all.
  /// When it has any, only these offsets are read, and the gaps between them are mostly not
  /// fetched. Each list is sorted. It is for a plain forward read, of just the `partitions` that it
  /// has.
  std::map<client::PartitionId, std::vector<Offset>> picks;
  Start start;
  std::optional<Offset> to_offset;   ///< Inclusive.
  std::optional<Timestamp> to_time;  ///< Inclusive.
  /// Leave a partition at its first record that is more than this past `to_time`.
  std::optional<std::chrono::milliseconds> lateness;
  client::Isolation isolation = client::Isolation::Committed;

  bool newest = false;
  /// Look only at this many of the newest records. It implies `newest`.
  std::optional<std::uint64_t> recent;
  bool follow = false;
  std::optional<std::string> group;
  /// Replaces the start, the ends, the isolation and the order with those of an earlier read.
  std::optional<Cursor> cursor;
  /// A failure at one of these records, or in its batch, does not end the read.
  std::set<RecordPlace> pass;

  /// Only records with exactly this key: see `WantedKey`.
  std::optional<std::string> key;
  /// Only the partition that Java's default partitioner gives `key`.
  bool key_partition = false;
  filter::CompiledFilter filter;
  std::function<Result<Decoding>(const std::string& topic)> decoding = [](const std::string&) {
    return Decoding();
  };

  std::optional<std::uint64_t> limit;
  std::optional<std::uint64_t> max_scan;
  std::optional<std::chrono::milliseconds> max_time;
  std::optional<std::uint64_t> max_rate;
  /// How long to wait for a leader that has gone missing.
  std::chrono::milliseconds patience{30'000};
  /// Threads that judge records. 0 for one per core.
  unsigned workers = 0;
  /// About the most that its buffers may hold together. It always takes room for one batch.
  std::optional<std::size_t> memory;
  /// For a script, when the caller has asked for it already.
  std::shared_ptr<const script::Admission> admission;
};

}  // namespace sluice::scan
