#include "kafka/direct/visible_batches.h"

#include <algorithm>
#include <set>

#include "kafka/protocol/batch.h"
#include "kafka/protocol/old_formats.h"

namespace sluice::client::direct {
namespace {

/// Tells which batches belong to aborted transactions, when shown every batch in order.
class AbortTracker {
 public:
  explicit AbortTracker(std::vector<AbortedTransaction> aborted) : coming_(std::move(aborted)) {
    std::ranges::sort(coming_, std::greater(), &AbortedTransaction::first_offset);
  }

  /// Whether a reader gets the batch's records.
  Result<bool> admits(const wire::Batch& batch) {
    const wire::BatchHeader& header = batch.header;
    for (; !coming_.empty() && coming_.back().first_offset <= header.last_offset();
         coming_.pop_back()) {
      open_.insert(coming_.back().producer_id);
    }
    if (!header.control()) return !header.transactional() || !open_.contains(header.producer_id);
    if (SLUICE_TRY(wire::marker_of(batch)) == wire::Marker::Abort) open_.erase(header.producer_id);
    return false;
  }

 private:
  std::vector<AbortedTransaction> coming_;
  /// The producers that are inside an aborted transaction.
  std::set<std::int64_t> open_;
};

/// The CRC does not cover a batch's base offset, and a wrong one would pass for a gap. So a gap is
/// believed only below the high watermark, and when the batch after it carries on from there.
bool believable(const wire::Batch& batch, wire::BatchReader rest, Offset high_watermark) {
  const auto after = rest.next();
  const bool overtaken =
      after && *after && (*after)->header.base_offset <= batch.header.last_offset();
  return batch.header.base_offset <= high_watermark && !overtaken;
}

Result<> collect_visible(VisibleBatches& visible, PartitionData fetched, Offset to) {
  const auto is_old = [](wire::BatchReader reader) {
    const auto batch = reader.next();
    return !batch && batch.error().fault == Fault::Unsupported;
  };
  if (is_old(wire::BatchReader(fetched.records))) {
    visible.upgraded =
        std::make_shared<const std::string>(SLUICE_TRY(wire::upgrade_old_formats(fetched.records)));
    fetched.records = *visible.upgraded;
  }
  AbortTracker tracker(std::move(fetched.aborted));
  wire::BatchReader reader(fetched.records);
  // Where the format changes, the next fetch takes over.
  while (visible.next < to && !is_old(reader)) {
    const auto batch = SLUICE_TRY(reader.next());
    if (!batch) {
      visible.cut_size = reader.partial_size().value_or(0);
      break;
    }
    const wire::BatchHeader& header = batch->header;
    // Only the first batch may begin before the offset that was asked for.
    const bool behind =
        visible.size > 0 ? header.base_offset < visible.next : header.last_offset() < visible.next;
    if (behind || (header.base_offset > visible.next &&
                   !believable(*batch, reader, fetched.high_watermark))) {
      return fail(Fault::Corrupt, "a batch is corrupt: its offsets are out of order");
    }
    if (header.base_offset >= to) {
      visible.next = to;
      break;
    }
    SLUICE_TRY(wire::check_crc(*batch));
    const bool emptied = header.record_count == 0 && batch->payload().empty();
    if (SLUICE_TRY(tracker.admits(*batch)) && !emptied) visible.batches.push_back(batch->bytes);
    visible.next = header.last_offset() + 1;
    visible.epoch = header.leader_epoch;
    visible.size += batch->bytes.size();
  }
  return {};
}

}  // namespace

VisibleBatches visible_batches(PartitionData fetched, Offset from, Offset to) {
  VisibleBatches visible{.next = from};
  if (auto done = collect_visible(visible, std::move(fetched), to); !done)
    visible.error = std::move(done).error();
  return visible;
}

}  // namespace sluice::client::direct
