#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "base/core/memory_pool.h"
#include "engine/scan/inspector.h"
#include "engine/scan/plan.h"
#include "engine/scan/sink.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::scan {

/// How many more records the scan ceiling and the limit allow.
struct Quota {
  static constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t scanned = unlimited;
  std::uint64_t matched = unlimited;
};

/// A stretch of one partition for one worker: about a millisecond's work. What the fetcher has to
/// report travels as a task with no batches, so that it keeps its place among the records.
struct Task {
  const PlannedPartition* part = nullptr;
  std::size_t part_index = 0;
  client::JobId job = 0;
  /// The offsets that this task accounts for. Its batches may hold others, which it ignores.
  OffsetSpan range;
  std::vector<Bytes> batches;
  std::shared_ptr<const void> owner;
  /// Retention deleted the whole range.
  bool lost = false;
  /// The job failed at the start of the range.
  std::optional<Error> failure;
  /// An index has ruled the whole range out. This is the `IndexSkip::earliest`.
  std::optional<Timestamp> skipped;
};

/// What decoding one record came to: how many of its key and value fell back to text, how many were
/// not decoded exactly, and what formats the tests found.
struct NoteCounts {
  std::uint8_t fallbacks : 4 = 0;
  std::uint8_t partial : 4 = 0;
  RecordFormats formats;
};

/// Keeps the first note that any thread offers, as an example for the summary.
class FirstNote {
 public:
  void offer(std::string_view note) {
    if (taken_.load(std::memory_order_relaxed)) return;
    const std::scoped_lock lock(mutex_);
    if (!taken_.exchange(true)) note_ = note;
  }

  [[nodiscard]] std::string get() const {
    const std::scoped_lock lock(mutex_);
    return note_;
  }

 private:
  std::atomic<bool> taken_ = false;
  mutable std::mutex mutex_;
  std::string note_;
};

/// What serdes said of a read's keys and values.
struct DecodeNotes {
  FirstNote fallback;
  FirstNote partial;
};

/// What became of one scanned record.
struct RecordTrace {
  /// Stands for skipped offsets from `from` on. It holds its partition back in the merge as their
  /// earliest record would.
  static RecordTrace of_skip(Offset from, Timestamp earliest) {
    return {.offset = from, .timestamp = earliest, .bytes = no_record};
  }
  [[nodiscard]] bool is_skip() const { return bytes == no_record; }
  static constexpr std::uint32_t no_record = std::numeric_limits<std::uint32_t>::max();

  Offset offset = 0;
  Timestamp timestamp = 0;
  /// The length of its output, which follows that of the traces before it.
  std::uint32_t rendered = 0;
  std::uint32_t bytes = 0;
  NoteCounts notes;
  bool matched = false;
  mask::HitSet hits = 0;
};

inline ReadCounts& operator+=(ReadCounts& tally, const RecordTrace& trace) {
  ++tally.scanned;
  tally.matched += trace.matched ? 1 : 0;
  tally.bytes += trace.bytes;
  tally.fallbacks += trace.notes.fallbacks;
  tally.partial += trace.notes.partial;
  tally.framed += trace.notes.formats.value == PayloadFormat::Framed ? 1 : 0;
  return tally;
}

enum class TaskEnd {
  Covered,       ///< The whole range was scanned.
  Full,          ///< It grew too large or took too long, and the rest is still to do.
  ScannedQuota,  ///< The record at `next` would have passed the quota.
  MatchedQuota,  ///< The record before `next` used the quota up.
  Late,          ///< The record before `next` is past the lateness.
  Failed,        ///< What is at `next` could not be read or tested.
};

/// What came of a task. It accounts for exactly the offsets before `next`.
struct TaskResult {
  TaskEnd ending = TaskEnd::Covered;
  Offset next = 0;
  ReadCounts tally;
  mask::HitCounts hits;
  FormatCounts formats;
  /// For output beyond the usual amount, which a large batch may give.
  MemoryPool::Loan loan;
  /// The matches: as they were rendered, or folded if the renderer does that.
  std::string rendered;
  std::unique_ptr<PartialResult> folded;
  /// Every scanned record, when going newest first.
  std::vector<RecordTrace> traces;
  /// The offsets of the matches, when the filter has a script.
  std::vector<Offset> accepted;
  std::optional<Error> error;
  /// The timestamp of the record that failed, if it was read that far.
  std::optional<Timestamp> error_time;
  /// The offset after the batch that failed, when none of its records from `next` on can be read.
  Offset damaged_to = 0;
};

}  // namespace sluice::scan
