#include "proxy/chain/records/fetched.h"

#include <algorithm>
#include <limits>
#include <set>

#include "proxy/chain/records/batch_editor.h"

namespace sluice::proxy {
namespace {

using Kind = RecordVerdict::Kind;

/// Follows a response's list of aborted transactions through its batches, as a consumer would.
class AbortedBatches {
 public:
  explicit AbortedBatches(std::vector<FetchedPartition::Aborted> list) : waiting_(std::move(list)) {
    std::ranges::sort(waiting_, std::greater(), &FetchedPartition::Aborted::first_offset);
  }

  /// Whether `batch` has records of an aborted transaction. Ask it of every batch, in order.
  Result<bool> holds(const wire::Batch& batch) {
    const wire::BatchHeader& header = batch.header;
    for (; !waiting_.empty() && waiting_.back().first_offset <= header.last_offset();
         waiting_.pop_back()) {
      open_.insert(waiting_.back().producer_id);
    }
    if (!header.transactional() || !open_.contains(header.producer_id)) return false;
    if (!header.control()) return true;
    if (SLUICE_TRY(wire::marker_of(batch)) == wire::Marker::Abort) open_.erase(header.producer_id);
    return false;
  }

 private:
  std::vector<FetchedPartition::Aborted> waiting_;
  std::set<std::int64_t> open_;
};

/// One run of `filter_partition`.
class PartitionFilter {
 public:
  PartitionFilter(const FetchedPartition& fetched, const RecordRule& rule)
      : fetched_(fetched),
        options_(rule.options()),
        filter_(rule, fetched.partition),
        aborted_(fetched.aborted),
        covered_(fetched.from - 1) {}

  FilteredPartition run() && {
    wire::BatchReader reader(fetched_.records);
    while (!stopped_) {
      const auto batch = reader.next();
      if (!batch) stop_before(batch.error());
      if (!batch || !*batch) break;
      if (const auto taken = take(**batch); !taken) stop_before(taken.error());
      if (!fetched_.acquired && covered_ >= fetched_.from && (overgrown() || fetched_.late()))
        break;
    }
    if (options_.observe) return {.counts = result_.counts};

    if (!fetched_.acquired && covered_ < fetched_.from) {
      result_.records.emplace();
    } else if (edited_) {
      result_.records =
          fetched_.acquired ? editor_.finish() : editor_.finish_at(covered_, leader_epoch_);
    } else if (unedited_ < fetched_.records.size()) {
      // The start of a batch that the broker cut off has not been filtered either.
      result_.records = fetched_.records.substr(0, unedited_);
    }
    result_.blocked = result_.failure && covered_ < fetched_.from;
    return std::move(result_);
  }

 private:
  /// Whether rewriting has grown the data enough to stop. Clients limit a response's size, if
  /// loosely.
  [[nodiscard]] bool overgrown() const { return editor_.size() > fetched_.records.size() * 3 / 2; }

  [[nodiscard]] bool wanted(std::int64_t offset) const {
    if (!fetched_.acquired) return offset >= fetched_.from;
    const auto range = std::ranges::lower_bound(*fetched_.acquired, offset, {}, &OffsetRange::last);
    return range != fetched_.acquired->end() && range->first <= offset;
  }

  Result<> take(const wire::Batch& batch) {
    const bool aborted = SLUICE_TRY(aborted_.holds(batch));
    if (aborted || batch.header.control() || batch.header.record_count == 0) {
      // Damage could have made a batch of committed records look like this.
      SLUICE_TRY(wire::check_crc(batch));
      aborted ? start_editing() : pass(batch);
    } else {
      filter_batch(batch, SLUICE_TRY(filter_.open(batch)));
    }
    if (!stopped_) covered_ = std::max(covered_, batch.header.last_offset());
    leader_epoch_ = batch.header.leader_epoch;
    return {};
  }

  void pass(const wire::Batch& batch) {
    if (edited_) return editor_.copy(batch);
    unedited_ += batch.bytes.size();
  }

  void start_editing() {
    if (std::exchange(edited_, true) || options_.observe) return;
    wire::BatchReader earlier(fetched_.records.substr(0, unedited_));
    while (const auto batch = earlier.next().value_or(std::nullopt)) editor_.copy(*batch);
  }

  void filter_batch(const wire::Batch& batch, std::span<const Record> records) {
    bool rewriting = false;
    bool failing = false;
    for (std::size_t i = 0; i < records.size() && !stopped_; ++i) {
      // A failure can take seconds, so do not wait for more of them where no verdict is needed.
      if (failing && (!wanted(records[i].offset) || (options_.observe && fetched_.late())))
        continue;
      RecordVerdict verdict = filter_.on_fetch(records[i]);
      failing = failing || verdict.kind == Kind::Fail;
      const bool shown = settle(records[i].offset, verdict);
      if (options_.observe) continue;
      if (!rewriting && verdict.kind != Kind::Pass) {
        rewriting = true;
        start_editing();
        editor_.begin(batch.header);
        for (const Record& earlier : records.first(i)) editor_.add(earlier);
      }
      if (rewriting && shown) editor_.add(records[i], &verdict);
    }
    if (rewriting) return editor_.end();
    if (!options_.observe) pass(batch);
  }

  /// Counts a verdict, and says whether the record goes to the client.
  bool settle(std::int64_t offset, RecordVerdict& verdict) {
    if (verdict.kind == Kind::Withhold && !options_.hides) {
      verdict = {Kind::Fail, "the filter hid a record, which its rule does not allow"};
    }
    const bool shown = verdict.kind == Kind::Pass || verdict.kind == Kind::Replace;
    if (!wanted(offset)) return shown;
    RecordCounts& counts = result_.counts;
    ++(verdict.kind == Kind::Pass       ? counts.passed
       : verdict.kind == Kind::Replace  ? counts.replaced
       : verdict.kind == Kind::Withhold ? counts.withheld
                                        : counts.failed);
    if (shown || verdict.kind == Kind::Withhold) return shown;

    const bool retriable = verdict.kind == Kind::Retry;
    // What may work at the next try is never hidden. Observing does not wait for it record by
    // record.
    if (!retriable && (options_.observe || (options_.hide_failures && !fetched_.acquired)))
      return false;
    note_failure({offset, retriable, std::move(verdict.reason)});
    if (fetched_.acquired && !retriable) {
      result_.failed.push_back({offset, offset});
    } else {
      stop_at(offset);
    }
    return false;
  }

  void note_failure(FilteredPartition::Failure failure) {
    result_.stalled = failure.retriable;
    if (!result_.failure) result_.failure = std::move(failure);
  }

  /// Stops before a batch that cannot be trusted even as to its offsets.
  void stop_before(const Error& error) {
    ++result_.counts.failed;
    note_failure({covered_ + 1, error.fault == Fault::Unavailable, error.message});
    stop_at(covered_ + 1);
  }

  void stop_at(std::int64_t offset) {
    stopped_ = true;
    covered_ = offset - 1;
    result_.failed.push_back({offset, std::numeric_limits<std::int64_t>::max()});
  }

  const FetchedPartition& fetched_;
  const RecordRule::Options& options_;
  BorrowedFilter filter_;
  AbortedBatches aborted_;
  BatchEditor editor_;
  FilteredPartition result_;
  /// Everything up to this offset has been dealt with.
  std::int64_t covered_;
  std::int32_t leader_epoch_ = -1;
  /// Until something has to change, nothing is copied, and this many bytes have passed.
  std::size_t unedited_ = 0;
  bool edited_ = false;
  bool stopped_ = false;
};

}  // namespace

FilteredPartition filter_partition(const FetchedPartition& fetched, const RecordRule& rule) {
  return PartitionFilter(fetched, rule).run();
}

void ShareStalls::note(const std::string& topic, const FetchedPartition& fetched) {
  auto stall = std::make_shared<Stall>(std::string(fetched.records), fetched);
  stall->fetched.records = stall->records;
  stall->fetched.late = [] { return false; };
  const std::scoped_lock lock(mutex_);
  stalls_[topic] = std::move(stall);
}

std::shared_ptr<const ShareStalls::Stall> ShareStalls::find(const std::string& topic) const {
  const std::scoped_lock lock(mutex_);
  const auto found = stalls_.find(topic);
  return found == stalls_.end() ? nullptr : found->second;
}

bool ShareStalls::lasts(const std::string& topic, const RecordRule& rule) {
  const auto stall = find(topic);
  if (!stall) return false;
  if (filter_partition(stall->fetched, rule).stalled) return true;
  const std::scoped_lock lock(mutex_);
  const auto found = stalls_.find(topic);
  if (found != stalls_.end() && found->second == stall) stalls_.erase(found);
  return stalls_.contains(topic);
}

}  // namespace sluice::proxy
