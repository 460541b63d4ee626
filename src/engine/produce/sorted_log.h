#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/core/timestamp.h"
#include "engine/spill/spool.h"
#include "kafka/client/source.h"
#include "kafka/protocol/records.h"
#include "sluice/result.h"

namespace sluice::produce {

/// A record of an export, as views.
struct ExportedRecord {
  client::Offset offset = 0;
  Timestamp timestamp = 0;
  std::uint64_t line = 0;
  NullableBytes key;
  NullableBytes value;
  std::span<const wire::RawHeader> headers;
};

/// One record batch in a spool. The line numbers of its records follow it there.
struct SpooledBatch {
  client::Offset first = 0;
  client::Offset last = 0;
  Timestamp newest = 0;
  std::uint64_t position = 0;
  std::uint32_t size = 0;
  std::uint32_t records = 0;
};

/// One partition's records, put into offset order by an external merge sort. A record that comes
/// again is kept once, and two different records at one offset are refused. Not thread-safe.
class SortedLog {
 public:
  /// The spool has to outlive the log.
  explicit SortedLog(spill::Spool& spool) : spool_(&spool) {}

  /// Sorts some records, and copies them to the spool.
  Result<> add(std::span<ExportedRecord> records);

  /// Merges all that was added.
  Result<> finish();

  /// After `finish`: in offset order, and none overlaps another.
  [[nodiscard]] const std::vector<SpooledBatch>& batches() const { return batches_; }

  /// How many records only repeated another.
  [[nodiscard]] std::uint64_t repeats() const { return repeats_; }

  /// After `finish`: the first offset stamped `time` or later, or -1.
  [[nodiscard]] Result<client::Offset> offset_at(Timestamp time) const;

 private:
  Result<> note_repeat(const ExportedRecord& one, const ExportedRecord& other);
  Result<std::vector<SpooledBatch>> merge(std::span<const std::vector<SpooledBatch>> runs);

  spill::Spool* spool_;
  std::vector<SpooledBatch> batches_;
  std::uint64_t repeats_ = 0;
};

}  // namespace sluice::produce
