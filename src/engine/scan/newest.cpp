#include <algorithm>
#include <cstddef>
#include <queue>
#include <string>
#include <string_view>
#include <vector>

#include "engine/scan/pipeline.h"
#include "engine/scan/task.h"

namespace sluice::scan {
namespace {

constexpr std::size_t write_size = 256 * kib;
constexpr std::uint64_t largest_first_span = 4096;
constexpr Offset largest_span = Offset{1} << 40;

/// The scanned records of a stretch of one partition. It is filled oldest first and emptied newest
/// first. When it outgrows its size it forgets its oldest records, to be fetched again later.
class Window {
 public:
  Window() = default;
  Window(Offset from, std::size_t most_bytes) : from_(from), most_bytes_(most_bytes) {}

  void append(const TaskResult& result);

  /// Forgets every record, and the offsets before `from`.
  void restart_at(Offset from) { *this = Window(from, most_bytes_); }

  /// The first offset that it accounts for.
  [[nodiscard]] Offset from() const { return from_; }
  [[nodiscard]] std::size_t bytes() const {
    return traces_.size() * sizeof(RecordTrace) + rendered_.size();
  }
  [[nodiscard]] bool empty() const { return traces_.empty(); }

  [[nodiscard]] const RecordTrace& newest() const { return traces_.back(); }
  /// The output of `newest`.
  [[nodiscard]] std::string_view rendered() const {
    return std::string_view(rendered_).substr(rendered_.size() - newest().rendered);
  }
  void pop() {
    rendered_.erase(rendered_.size() - newest().rendered);
    traces_.pop_back();
  }

 private:
  Offset from_ = 0;
  std::size_t most_bytes_ = 0;
  std::vector<RecordTrace> traces_;
  std::string rendered_;
};

/// The first of the newest traces that fit `most_bytes` with their output, and at least one; and
/// the length of that output.
auto newest_within(const std::vector<RecordTrace>& traces, std::size_t most_bytes) {
  auto kept = traces.end() - 1;
  std::size_t text = kept->rendered;
  for (std::size_t size = sizeof(RecordTrace) + text; kept != traces.begin(); --kept) {
    size += sizeof(RecordTrace) + kept[-1].rendered;
    if (size > most_bytes) break;
    text += kept[-1].rendered;
  }
  return std::pair(kept, text);
}

void Window::append(const TaskResult& result) {
  // Keeping half leaves room to append for a while before the next copy.
  const auto keep_newest = [this](const std::vector<RecordTrace>& traces,
                                  const std::string& rendered) {
    const auto [kept, text] = newest_within(traces, most_bytes_ / 2);
    from_ = kept->offset;
    traces_ = std::vector(kept, traces.end());
    rendered.substr(rendered.size() - text).swap(rendered_);
  };
  // The output of a large batch is not copied only to be forgotten.
  if (result.rendered.size() > most_bytes_ && result.traces.size() > 1)
    return keep_newest(result.traces, result.rendered);

  traces_.insert(traces_.end(), result.traces.begin(), result.traces.end());
  rendered_ += result.rendered;
  if (bytes() > most_bytes_ && traces_.size() > 1) keep_newest(traces_, rendered_);
}

/// One partition's way back from its end.
struct Trail {
  /// The read's counts for this partition's topic.
  FormatCounts* formats = nullptr;
  /// The records that the merge is taking.
  Window current;
  /// The window before `current`. It is being fetched while `asked` is set, and whole once `ready`
  /// is.
  Window ahead;
  std::optional<OffsetSpan> asked;
  bool ready = false;
  /// How many offsets to ask for next.
  Offset span = 0;
  /// Retention has deleted everything before this.
  Offset floor = 0;
  /// Something at or after this offset could not be read.
  std::optional<Offset> trouble;
  /// The record before `current` could not be read. It takes its turn in the merge.
  std::optional<Error> error;
  std::optional<RecordPlace> error_place;
  Timestamp error_time = 0;
};

struct Head {
  Timestamp time;
  /// The partition's place in the plan.
  std::size_t index;

  bool operator<(const Head& other) const {
    return time != other.time ? time < other.time : index > other.index;
  }
};

void count_hits(const PlannedPartition& part, const RecordTrace& trace) {
  mask::HitCounts hits;
  hits.add(trace.hits);
  part.topic->decoding.masking->count(hits);
}

/// How many offsets that are left of `part` the skip at `from` stands for.
std::uint64_t skipped_from(const PlannedPartition& part, Offset from) {
  return static_cast<std::uint64_t>(std::min(part.next_skip(from)->range.to, part.range.to) - from);
}

class NewestRead {
 public:
  NewestRead(ReadState& state, ScanPipeline& pipeline)
      : state_(state), parts_(state.plan.parts), pipeline_(pipeline), trails_(parts_.size()) {}

  Result<Stop> read() {
    auto stop = merge();
    SLUICE_TRY(flush());
    return stop;
  }

 private:
  Result<Stop> merge() {
    begin();
    for (;;) {
      if (state_.plan.settings.window == 0U) return Stop::End;
      if (const auto stop = state_.check(output_.empty())) return *stop;
      // The newest record is known only while every partition shows its head.
      if (headless_ > 0) {
        SLUICE_TRY(flush());
        const auto event = SLUICE_TRY(pipeline_.next());
        if (auto* const* const work = std::get_if<QueuedTask*>(&event)) SLUICE_TRY(absorb(**work));
        continue;
      }
      if (const auto stop = SLUICE_TRY(take_some())) return *stop;
      SLUICE_TRY(keep_fetching());
    }
  }

  void begin() {
    const auto open = std::ranges::count_if(
        parts_, [](const PlannedPartition& part) { return !part.range.empty(); });
    const auto shares = static_cast<std::size_t>(std::max<std::ptrdiff_t>(open, 1));
    window_bytes_ = std::clamp(state_.budget.windows / 2 / shares, 4 * kib, 8 * mib);
    const Quota quota = state_.quota();
    const auto wanted = std::min(
        {quota.matched, quota.scanned, state_.plan.settings.window.value_or(Quota::unlimited)});
    const auto span = static_cast<Offset>(std::min(wanted / shares, largest_first_span) * 2 + 8);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      trails_[index] = {.formats = &state_.formats[parts_[index].topic],
                        .current = Window(parts_[index].range.to, 0),
                        .span = span,
                        .floor = parts_[index].range.from};
      ++headless_;
      find_head(index);
    }
  }

  /// Takes records off the heads until a partition runs dry, or for a moment.
  Result<std::optional<Stop>> take_some() {
    for (int taken = 0; taken < 8192 && headless_ == 0 && output_.size() < write_size; ++taken) {
      auto& window = state_.plan.settings.window;
      if (heads_.empty() || window == 0U) return Stop::End;
      const std::size_t index = heads_.top().index;
      Trail& trail = trails_[index];
      const bool skips = !trail.current.empty() && trail.current.newest().is_skip();
      if (state_.quota().scanned == 0 && !skips) return Stop::ScanCeiling;
      if (trail.current.empty()) {
        return state_.fail_in(parts_[index], trail.error_place, *trail.error);
      }

      const RecordTrace& trace = trail.current.newest();
      if (skips) {
        state_.summary.tally.skipped += skipped_from(parts_[index], trace.offset);
      } else {
        state_.summary.tally += trace;
      }
      if (trace.matched) parts_[index].matched = true;
      trail.formats->add(trace.notes.formats);
      if (trace.hits != 0) count_hits(parts_[index], trace);
      if (window && state_.plan.settings.times.holds(trace.timestamp)) --*window;
      parts_[index].range.to = trace.offset;
      output_ += trail.current.rendered();
      trail.current.pop();
      if (state_.quota().matched == 0) return window == 0U ? Stop::End : Stop::Limit;

      heads_.pop();
      ++headless_;
      if (window != 0U) find_head(index);
    }
    if (output_.size() >= write_size) SLUICE_TRY(flush());
    return std::nullopt;
  }

  /// Puts a partition that has no head back into the merge, or sends for what it needs.
  void find_head(std::size_t index) {
    Trail& trail = trails_[index];
    PlannedPartition& part = parts_[index];
    const bool in_use = !trail.current.empty();
    while (trail.current.empty()) {
      part.range.to = trail.current.from();
      if (!trail.ready) break;
      trail.current = std::exchange(trail.ahead, {});
      trail.asked.reset();
      trail.ready = false;
    }
    // A partition that the merge never draws on is never asked for more.
    if (in_use || trail.current.empty()) ask(index);

    if (!trail.current.empty()) {
      heads_.push({trail.current.newest().timestamp, index});
    } else if (trail.error) {
      heads_.push({trail.error_time, index});
    } else if (trail.asked) {
      return;
    } else if (!part.range.empty()) {
      state_.summary.lost[part.partition] += part.range.to - part.range.from;
      part.range.to = part.range.from;
    }
    --headless_;
  }

  /// Sends for the window before `current`, unless that is under way or there is none.
  void ask(std::size_t index) {
    Trail& trail = trails_[index];
    const Offset to = trail.current.from();
    if (trail.asked || trail.error || to <= trail.floor) return;
    Offset from = std::max(trail.floor, to - trail.span);
    // Halving closes in on the newest thing that cannot be read, and reads all that follows it.
    if (trail.trouble && *trail.trouble < to)
      from = std::max(from, to - std::max<Offset>((to - *trail.trouble) / 2, 1));
    trail.asked = {from, to};
    trail.ahead = Window(from, window_bytes_);
    pipeline_.start(index, *trail.asked);
  }

  /// Takes in what has arrived meanwhile, so that fetching goes on beside the merge.
  Result<> keep_fetching() {
    while (headless_ == 0) {
      const auto event = SLUICE_TRY(pipeline_.next(ScanPipeline::Wait::No));
      auto* const* const work = std::get_if<QueuedTask*>(&event);
      if (work == nullptr) break;
      SLUICE_TRY(absorb(**work));
    }
    return {};
  }

  Result<> absorb(const QueuedTask& work) {
    const std::size_t index = work.task.part_index;
    const TaskResult& result = work.result;
    Trail& trail = trails_[index];
    const OffsetSpan asked = *trail.asked;

    const bool failed = result.ending == TaskEnd::Failed;
    const auto past_failure = failed ? state_.skipper.pass(work.task, result) : std::nullopt;
    if (failed && !past_failure) {
      const auto place = state_.skipper.place_of_failure(work.task, result);
      if (work.task.failure && !place) return state_.fail_in(parts_[index], {}, *result.error);
      if (state_.request.filter.script()) {
        // A dead worker is no property of a record, so closing in would not find it again.
        if (result.error->fault == Fault::Unavailable)
          return state_.fail_in(parts_[index], place, *result.error);
        // Each failure can take seconds, and small steps from the top meet the fewest.
        trail.span = 1;
      }
      trail.asked.reset();
      trail.trouble = result.next;
      if (asked.to - asked.from == 1) {
        trail.error = result.error;
        trail.error_place = place;
        trail.error_time = result.error_time.value_or(TimeRange().last);
      }
      ask(index);
    } else {
      if (work.task.lost) {
        trail.floor = result.next;
        trail.ahead.restart_at(result.next);
      }
      trail.ahead.append(result);
      const Offset next = past_failure.value_or(result.next);
      if (past_failure && next < asked.to) pipeline_.start(index, {next, asked.to});
      if (result.ending == TaskEnd::Full || next < asked.to) return {};
      trail.ready = true;
      if (trail.ahead.from() > asked.from) {
        trail.span = std::max<Offset>(asked.to - trail.ahead.from(), 1);
      } else if (past_failure && work.task.failure) {
        // The offset before is likely to be in the same corrupt batch.
        trail.span = 1;
      } else if (const auto bytes = trail.ahead.bytes(); bytes < window_bytes_ / 3) {
        trail.span = std::min(trail.span * (bytes < window_bytes_ / 8 ? 4 : 2), largest_span);
      }
    }
    if (trail.current.empty()) find_head(index);
    return {};
  }

  Result<> flush() {
    // Only the merge knows which matches count, so it is here that they are folded.
    const auto folded = output_.empty() ? nullptr : renderer_->fold(output_);
    auto written = state_.deliver(output_, folded.get());
    output_.clear();
    return written;
  }

  ReadState& state_;
  std::deque<PlannedPartition>& parts_;
  ScanPipeline& pipeline_;
  const std::unique_ptr<Renderer> renderer_ = state_.renderer();
  std::vector<Trail> trails_;
  std::priority_queue<Head> heads_;
  /// Partitions that may have more, but whose head is not known yet.
  std::size_t headless_ = 0;
  std::size_t window_bytes_ = 0;
  std::string output_;
};

}  // namespace

Result<Stop> read_newest(ReadState& state, client::Source& source) {
  const auto pipeline = SLUICE_TRY(ScanPipeline::open(state, source));
  return NewestRead(state, *pipeline).read();
}

}  // namespace sluice::scan
