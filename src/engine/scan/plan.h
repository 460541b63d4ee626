#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/query/cursor.h"
#include "engine/scan/offset_set.h"
#include "engine/scan/request.h"
#include "engine/scan/summary.h"
#include "engine/scan/wanted_key.h"
#include "formats/serde/auto_serde.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::scan {

/// A topic of a read, with what it takes to decode and test its records. Worker threads read all of
/// it but `metadata.partitions`.
struct PlannedTopic {
  client::Topic metadata;
  Decoding decoding;
  std::optional<WantedKey> key;
  /// These pick each record's serdes: for the filter, and for the output if that has another style.
  serde::SerdePicker tested;
  serde::SerdePicker shown;
};

/// Offsets in which an index has found nothing for a read.
struct IndexSkip {
  OffsetSpan range;
  /// The earliest timestamp of their records.
  Timestamp earliest = 0;
};

/// One partition's part of a read. Worker threads read only `topic`, `partition` and `wants`.
struct PlannedPartition {
  [[nodiscard]] bool wants(Offset offset) const {
    return (picks.empty() || std::ranges::binary_search(picks, offset)) &&
           (!live || live->contains(offset));
  }

  /// The first of `skips` that ends after `offset`, or null.
  [[nodiscard]] const IndexSkip* next_skip(Offset offset) const {
    const auto found = std::ranges::upper_bound(
        skips, offset, {}, [](const IndexSkip& skip) { return skip.range.to; });
    return found == skips.end() ? nullptr : &*found;
  }

  const PlannedTopic* topic = nullptr;
  client::TopicPartition partition;
  /// What is left. It shrinks as records are delivered, so a cursor is just a copy of it.
  OffsetSpan range;
  /// The partition's end offset when it was planned.
  Offset end = 0;
  /// The high watermark at that time, which is past `end` while a transaction is open.
  Offset written = 0;
  /// The only offsets that are wanted, if there are any.
  std::span<const Offset> picks;
  /// A match has been delivered from it.
  bool matched = false;
  /// For `Search::latest`: the offsets of the records that nothing replaces or deletes.
  std::shared_ptr<const OffsetSet> live;
  /// The same going newest first: where the range ended at first. A cursor keeps it.
  std::optional<Offset> key_end;
  /// Sorted and apart. They are not fetched. The second are those that lack the wanted key.
  std::vector<IndexSkip> skips;
  std::vector<IndexSkip> skips_for_key;
  /// The indexes have been asked for `skips`.
  bool consulted = false;
};

/// A request resolved against a cluster. Its deques grow while following, and never move an
/// element.
struct ReadPlan {
  ScanSettings settings;
  std::deque<PlannedTopic> topics;
  std::deque<PlannedPartition> parts;
  OffsetCounts held_back;
  /// Topics that a timeline goes on without.
  std::vector<FailedTopic> failed_topics;
};

/// Whether a timeline goes on with its other topics after one has failed in this way. When several
/// are out of reach, the whole cluster is likely to be, and each would take its time to fail.
class TopicFailures {
 public:
  bool tolerates(const Error& error) {
    constexpr int most_out_of_reach = 3;
    if (error.fault == Fault::Unavailable) return ++out_of_reach_ <= most_out_of_reach;
    return error.fault != Fault::Cancelled && error.fault != Fault::Unsupported;
  }

 private:
  int out_of_reach_ = 0;
};

/// The exclusive end that the search asks for, whatever the partitions hold.
Offset wanted_end(const query::Search& search);

/// A record that is stamped after this ends its partition, by `Search::lateness`.
Timestamp late_after(const query::Search& search, TimeRange times);

Result<ReadPlan> make_plan(const ReadRequest& request, client::Source& source);

/// Adds the partitions, and the topics that fit a glob, that have appeared since the plan was made.
/// They are read from their first offset.
Result<> extend_plan(ReadPlan& plan, const ReadRequest& request, client::Source& source,
                     std::chrono::milliseconds wait = client::usual_wait);

/// Adds the other partitions of each topic in which only the key's was read, and nothing matched.
Result<> add_other_partitions(ReadPlan& plan, const ReadRequest& request, client::Source& source);

Cursor cursor_of(const ReadPlan& plan);

}  // namespace sluice::scan
