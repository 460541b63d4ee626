#include "kafka/direct/slicer.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "kafka/protocol/batch.h"

namespace sluice::client::direct {
namespace {

/// Slices have ids from here up, which no caller's job reaches.
constexpr JobId first_slice_id = JobId{1} << 63U;
/// More connections pay for their handshakes only on a range of this many slices.
constexpr double least_slices = 12;
/// What the job's first connection goes on with while the others open, in slices.
constexpr double head_start = 4;

std::size_t size_of(const FetchEvent& event) {
  const auto* const chunk = std::get_if<Chunk>(&event);
  std::size_t size = 0;
  if (chunk == nullptr) return size;
  for (const Bytes batch : chunk->batches) size += batch.size();
  return size;
}

/// Lets go of the fetch buffer that the chunk lies in.
void detach(Chunk& chunk, std::size_t size) {
  const auto copy = std::make_shared<std::string>();
  copy->reserve(size + buffer_padding);
  for (Bytes& batch : chunk.batches) {
    const std::size_t start = copy->size();
    batch = Bytes(copy->append(batch)).substr(start);
  }
  chunk.owner = copy;
}

class Slicer final : public Fetcher {
 public:
  Slicer(std::unique_ptr<SliceFetcher> inner, SliceLimits limits)
      : inner_(std::move(inner)), limits_(limits) {}

  void start(JobId id, const TopicPartition& partition, Offset from, Offset to) override {
    if (to == no_end || !inner_->is_far(partition)) return inner_->start(id, partition, from, to);
    SlicedJob& job = jobs_[id] = {.id = id, .partition = partition, .delivered = from, .to = to};
    inner_->start(add_slice(job, to), partition, from, to);
  }

  void cancel(JobId id) override {
    const auto job = jobs_.find(id);
    if (job == jobs_.end()) return inner_->cancel(id);
    drop_slices(job->second, 0);
    jobs_.erase(job);
  }

  std::optional<FetchEvent> next() override {
    while (ready_.empty()) {
      std::optional<FetchEvent> event = inner_->next();
      const JobId id = event ? job_of(*event) : 0;
      if (id < first_slice_id) return event;
      if (const auto owner = job_of_slice_.find(id); owner != job_of_slice_.end())
        take(jobs_.at(owner->second), id, *std::move(event));
    }
    FetchEvent event = std::move(ready_.front());
    ready_.pop_front();
    return event;
  }

 private:
  struct Slice {
    JobId id;
    /// How far its events have got, and where it ends.
    Offset reached;
    Offset to;
    /// The events that wait for the slices before it.
    std::deque<FetchEvent> held;
  };

  struct SlicedJob {
    JobId id = 0;
    TopicPartition partition;
    /// How far the events in `ready_` have got, and where the job ends.
    Offset delivered = 0;
    Offset to = 0;
    /// Consecutive. The first is the one that is being delivered.
    std::deque<Slice> slices;
    /// 0 until a chunk has come.
    double bytes_per_offset = 0;
    /// The epochs of the last chunk that was delivered.
    std::optional<std::int32_t> sender_epoch;
    std::int32_t last_epoch = -1;
    /// The first slice has been told `last_epoch`, or has followed the log from there.
    bool is_checked = true;
  };

  static JobId job_of(const FetchEvent& event) {
    if (const auto* const chunk = std::get_if<Chunk>(&event)) return chunk->job;
    if (const auto* const lost = std::get_if<Lost>(&event)) return lost->job;
    return std::get<Failed>(event).job.value_or(0);
  }

  JobId add_slice(SlicedJob& job, Offset to) {
    const JobId id = next_slice_id_++;
    job.slices.push_back({id, job.slices.empty() ? job.delivered : job.slices.back().to, to});
    job_of_slice_[id] = job.id;
    return id;
  }

  void forget(const Slice& slice) {
    inner_->cancel(slice.id);
    job_of_slice_.erase(slice.id);
    for (const FetchEvent& event : slice.held) held_ -= size_of(event);
  }

  void drop_slices(SlicedJob& job, std::size_t kept) {
    for (; job.slices.size() > kept; job.slices.pop_back()) forget(job.slices.back());
  }

  void take(SlicedJob& job, JobId id, FetchEvent event) {
    Slice& slice = *std::ranges::find(job.slices, id, &Slice::id);
    const std::size_t size = size_of(event);
    if (auto* const chunk = std::get_if<Chunk>(&event)) {
      const Offset offsets = chunk->next - std::exchange(slice.reached, chunk->next);
      const double measured =
          static_cast<double>(size) / static_cast<double>(std::max<Offset>(offsets, 1));
      // A gap says little of what follows it.
      job.bytes_per_offset = std::max({measured, job.bytes_per_offset / 4, 0.01});
      if (id != job.slices.front().id) detach(*chunk, size);
    }
    slice.held.push_back(std::move(event));
    held_ += size;
    deliver(job);
    if (job.delivered >= job.to) return cancel(job.id);
    while (held_ > 2 * full_load() && job.slices.size() > 1)
      drop_slices(job, job.slices.size() - 1);
    widen(job);
  }

  /// Passes on the events that follow those before with no hole.
  void deliver(SlicedJob& job) {
    while (!job.slices.empty() && job.delivered < job.to) {
      Slice& first = job.slices.front();
      if (job.delivered >= first.to) {
        forget(first);
        job.slices.pop_front();
        job.is_checked = false;
        continue;
      }
      if (first.held.empty()) return;
      FetchEvent event = std::move(first.held.front());
      first.held.pop_front();
      held_ -= size_of(event);
      if (!joins_on(job, event)) return start_again(job);
      pass_on(job, std::move(event));
    }
  }

  /// Under one leader, two slices come from one log. Another leader's may have been truncated.
  static bool joins_on(const SlicedJob& job, const FetchEvent& event) {
    const auto* const chunk = std::get_if<Chunk>(&event);
    return chunk == nullptr || job.is_checked ||
           chunk->sender_epoch == job.sender_epoch.value_or(chunk->sender_epoch);
  }

  /// Goes on over one connection, whose broker checks that it has the last delivered batch.
  void start_again(SlicedJob& job) {
    drop_slices(job, 0);
    job.is_checked = true;
    inner_->start_slice(add_slice(job, job.to), job.partition, job.delivered, job.to,
                        {job.bytes_per_offset, job.last_epoch});
  }

  void pass_on(SlicedJob& job, FetchEvent event) {
    if (auto* const chunk = std::get_if<Chunk>(&event)) {
      if (chunk->next <= job.delivered) return;
      // The batch that two slices meet in comes with both.
      std::erase_if(chunk->batches, [&](Bytes bytes) {
        const auto batch = wire::parse_batch(bytes);
        return batch && batch->header.last_offset() < job.delivered;
      });
      chunk->job = job.id;
      job.delivered = chunk->next;
      job.sender_epoch = chunk->sender_epoch;
      job.last_epoch = chunk->last_epoch;
      job.is_checked = true;
    } else if (auto* const lost = std::get_if<Lost>(&event)) {
      if (lost->next <= job.delivered) return;
      *lost = {job.id, job.delivered, lost->next};
      job.delivered = lost->next;
      job.last_epoch = -1;
    } else {
      std::get<Failed>(event).job = job.id;
      job.delivered = job.to;
    }
    ready_.push_back(std::move(event));
  }

  /// Starts as many slices as the job may have.
  void widen(SlicedJob& job) {
    const std::size_t width = limits_.most_slices / jobs_.size();
    const double slice_offsets =
        job.bytes_per_offset > 0 ? static_cast<double>(limits_.slice_size) / job.bytes_per_offset
                                 : 0;
    const auto after = [&](Offset from, double slices) {
      const double offsets = std::max(slices * slice_offsets, 1.0);
      return offsets < static_cast<double>(job.to - from) ? from + static_cast<Offset>(offsets)
                                                          : job.to;
    };
    const bool may_slice = width > 1 && slice_offsets > 0;
    if (may_slice && job.slices.size() == 1 && job.slices.front().to == job.to &&
        after(job.delivered, least_slices) < job.to) {
      job.slices.front().to = after(job.delivered, head_start);
      inner_->end_at(job.slices.front().id, job.slices.front().to);
    }
    while (job.slices.empty() ||
           (job.slices.back().to < job.to && job.slices.size() < width && held_ <= full_load())) {
      const Offset from = job.slices.empty() ? job.delivered : job.slices.back().to;
      const Offset to = may_slice ? after(from, 1) : job.to;
      inner_->start_slice(add_slice(job, to), job.partition, from, to, {job.bytes_per_offset});
    }
  }

  [[nodiscard]] std::size_t full_load() const { return limits_.most_slices * limits_.slice_size; }

  const std::unique_ptr<SliceFetcher> inner_;
  const SliceLimits limits_;
  std::map<JobId, SlicedJob> jobs_;
  std::map<JobId, JobId> job_of_slice_;
  JobId next_slice_id_ = first_slice_id;
  std::deque<FetchEvent> ready_;
  /// The bytes of all slices' held chunks.
  std::size_t held_ = 0;
};

}  // namespace

std::unique_ptr<Fetcher> with_slicing(std::unique_ptr<SliceFetcher> inner, SliceLimits limits) {
  if (limits.most_slices < 2) return inner;
  return std::make_unique<Slicer>(std::move(inner), limits);
}

}  // namespace sluice::client::direct
