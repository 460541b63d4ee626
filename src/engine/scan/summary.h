#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/query/cursor.h"
#include "engine/scan/unsearched.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::scan {

/// Why a read ended. Only `End` means that the range was covered.
enum class Stop { End, Limit, Lateness, ScanCeiling, TimeCeiling, Cancelled, Error };

std::string_view name_of(Stop stop);

struct ReadCounts {
  std::uint64_t scanned = 0;
  std::uint64_t matched = 0;
  /// The sizes of the scanned keys and values.
  std::uint64_t bytes = 0;
  /// Keys and values that their serde could not read, and that were taken as text.
  std::uint64_t fallbacks = 0;
  /// Keys and values that their serde read with a note, as when it left bytes or fields unread.
  std::uint64_t partial = 0;
  /// Values that look registry-framed and were taken as text, with no serde chosen.
  std::uint64_t framed = 0;

  ReadCounts& operator+=(const ReadCounts& more);
};

/// A number of offsets for each of some partitions.
using OffsetCounts = std::map<client::TopicPartition, Offset>;

/// Where a record is stored.
struct RecordPlace {
  client::TopicPartition partition;
  Offset offset = 0;

  auto operator<=>(const RecordPlace&) const = default;
};

/// Consecutive offsets that could not be judged, and that the request let the read go past.
struct Passed {
  RecordPlace first;
  Offset last = 0;

  bool operator==(const Passed&) const = default;
};

struct Summary {
  ReadCounts tally;
  /// An example of the notes behind each of those two counts.
  std::string fallback_note;
  std::string partial_note;
  double seconds = 0;
  Stop stop = Stop::End;
  /// Set when `stop` is `Error`.
  std::optional<Error> error;
  /// Set when that error is about one record or its batch. `Request::pass` gets past it.
  std::optional<RecordPlace> failed_at;
  std::vector<Passed> passed;
  /// Continues the read. There is none at the end, in a group, or when the sink failed.
  std::optional<Cursor> cursor;
  /// Offsets of the range that retention deleted before they were read.
  OffsetCounts lost;
  /// Offsets past the end of the range that an open transaction keeps from committed readers.
  OffsetCounts held_back;
  /// By topic, in the order of the plan.
  std::vector<Unsearched> unsearched;
  /// Records that only the fallback source can read made the read move to it.
  bool fell_back = false;
  /// A mask bound the reader on some topic, so `tally.bytes` is not to be shown.
  bool masked = false;

  /// Whether, as far as it went, no record was lost, nor put to a test that could not see it.
  [[nodiscard]] bool thorough(bool filtered, bool by_key) const;
};

}  // namespace sluice::scan
