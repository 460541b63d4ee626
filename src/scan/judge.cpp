#include "scan/judge.h"

#include <algorithm>
#include <utility>

#include "wire/records.h"

namespace sluice::scan {
namespace {

constexpr std::uint64_t prefilter_trial = 512;
constexpr std::uint64_t prefilter_rest = 64 * prefilter_trial;

/// Runs the prefilter just ahead of the walk through a batch, which then finds it in the cache.
class Candidates {
 public:
  Candidates(const filter::Matcher& matcher, Bytes records)
      : matcher_(matcher),
        walked_(std::to_address(records.begin())),
        end_(walked_ + records.size()),
        clear_(walked_) {}

  /// Whether the batch's next record could match. Every record has to be shown, in order.
  bool include(const wire::RawRecord& record) {
    const char* const record_end = record.headers.data() + record.headers.size();
    const char* const start = std::exchange(walked_, record_end);
    if (record_end <= clear_) return false;
    if (!std::exchange(found_, false)) {
      const char* const stop =
          std::max(record_end, start + std::min<std::ptrdiff_t>(stretch, end_ - start));
      clear_ = matcher_.next_candidate(start, stop);
      found_ = clear_ >= record_end && clear_ < stop;
    }
    return record_end > clear_;
  }

 private:
  static constexpr std::ptrdiff_t stretch = 24 * kib;

  const filter::Matcher& matcher_;
  const char* walked_;
  const char* const end_;
  /// Records that end at or before this cannot match.
  const char* clear_;
  /// The search stopped at `clear_` for a candidate, and not for the end of its stretch.
  bool found_ = false;
};

Timestamp late_after(const Request& request, TimeRange times) {
  const Timestamp never = TimeRange().last;
  if (!request.lateness || times.last > never - request.lateness->count()) return never;
  return times.last + request.lateness->count();
}

std::size_t size_of(NullableBytes bytes) { return bytes ? bytes->size() : 0; }

bool looks_framed(NullableBytes value) {
  return value && value->starts_with('\0') && serde::looks_registry_framed(*value);
}

std::string describe(const Part& part) {
  return formatted("{} partition {}", part.partition.topic, part.partition.partition);
}

}  // namespace

Judge::Judge(const Request& request, const Course& course, Remarks& remarks,
             std::unique_ptr<Renderer> renderer, std::size_t output_size)
    : traces_(course.newest),
      times_(course.times),
      first_offset_(course.first_offset),
      late_after_(late_after(request, course.times)),
      output_size_(output_size),
      remarks_(remarks),
      renderer_(std::move(renderer)),
      matcher_(request.filter) {}

void Judge::run(const Task& task, Quota quota, Outcome& outcome) {
  outcome = {.next = task.range.from,
             .rendered = std::move(outcome.rendered),
             .traces = std::move(outcome.traces)};
  outcome.rendered.clear();
  outcome.traces.clear();
  outcome.error = task.failure;
  for (auto batch = task.batches.begin(); batch != task.batches.end() && !outcome.error; ++batch) {
    if (auto judged = run_batch(task, *batch, quota, outcome); !judged)
      outcome.error = std::move(judged).error();
    if (outcome.ending == Ending::Full && outcome.next == task.range.to)
      outcome.ending = Ending::Covered;
    if (outcome.ending != Ending::Covered) return;
  }
  if (outcome.error) {
    outcome.ending = Ending::Failed;
  } else {
    outcome.next = task.range.to;
  }
}

Result<> Judge::run_batch(const Task& task, Bytes bytes, Quota quota, Outcome& outcome) {
  const Part& part = *task.part;
  const Subject& subject = *part.subject;
  const auto in_part = [&](const Error& error) { return error.within(describe(part)); };
  const auto batch = SLUICE_TRY(wire::parse_batch(bytes).transform_error(in_part));
  if (batch.header.last_offset() < task.range.from || batch.header.base_offset >= task.range.to)
    return {};
  outcome.next = std::max(outcome.next, batch.header.base_offset);
  const Bytes records = SLUICE_TRY(decompressor_.records(batch).transform_error(in_part));

  const bool prefilters = resting_ == 0 && matcher_.select_prefilter(subject.decoding.serdes);
  Candidates candidates(matcher_, records);
  // Going on in the middle of a batch means decompressing it again, so a large one pauses rarely.
  const std::size_t output_size = std::max(output_size_, records.size() / 2);
  const Range range{std::max(task.range.from, first_offset_), task.range.to};
  const bool notes_framing = !subject.decoding.value_chosen;

  // Locals, so that the loop keeps them in registers.
  Tally tally = outcome.tally;
  Offset next = outcome.next;
  std::uint64_t tested = 0;
  Ending ending = Ending::Covered;
  Result<> failure;

  wire::RecordReader reader(batch.header, records);
  for (wire::RawRecord raw;
       ending == Ending::Covered && reader.next(raw) && raw.offset < range.to;) {
    const bool may_match = !prefilters || candidates.include(raw);
    if (raw.offset < range.from) continue;
    next = raw.offset;
    if (tally.scanned == quota.scanned) {
      ending = Ending::ScannedQuota;
      break;
    }
    Trace trace{.offset = raw.offset,
                .timestamp = raw.timestamp,
                .bytes = static_cast<std::uint32_t>(size_of(raw.key) + size_of(raw.value)),
                .framed = notes_framing && looks_framed(raw.value)};

    if (may_match && times_.holds(raw.timestamp) &&
        (!subject.key || subject.key->may_hold(raw.key))) {
      ++tested;
      const std::size_t before = outcome.rendered.size();
      const auto matched = test(part, raw, outcome.rendered);
      if (!matched) {
        outcome.rendered.resize(before);
        outcome.error_time = raw.timestamp;
        failure =
            fail(matched.error().within(formatted("{} offset {}", describe(part), raw.offset)));
        break;
      }
      trace.matched = *matched;
      trace.rendered = static_cast<std::uint32_t>(outcome.rendered.size() - before);
      const bool restyled = *matched && renderer_ && subject.decoding.shown;
      count_remark(record_.key(), restyled ? &shown_.key() : nullptr, trace);
      count_remark(record_.value(), restyled ? &shown_.value() : nullptr, trace);
      if (outcome.rendered.size() > output_size || interrupted_.load(std::memory_order_relaxed))
        ending = Ending::Full;
    }
    tally += trace;
    next = raw.offset + 1;
    if (traces_) {
      outcome.traces.push_back(trace);
      if (outcome.traces.size() * sizeof(Trace) > output_size) ending = Ending::Full;
    }
    if (raw.timestamp > late_after_) ending = Ending::Late;
    if (tally.matched == quota.matched) ending = Ending::MatchedQuota;
  }

  if (prefilters) weigh_prefilter(tally.scanned - outcome.tally.scanned, tested);
  if (!prefilters) resting_ -= std::min(resting_, tally.scanned - outcome.tally.scanned);
  outcome.tally = tally;
  outcome.next = next;
  outcome.ending = ending;
  return failure ? reader.status().transform_error(in_part) : failure;
}

Result<bool> Judge::test(const Part& part, const wire::RawRecord& raw, std::string& rendered) {
  const Subject& subject = *part.subject;
  record_.reset(raw, part.partition.topic, part.partition.partition, subject.decoding.serdes);
  if (subject.key && !SLUICE_TRY(subject.key->holds(record_.key(), key_memory_))) return false;
  if (!SLUICE_TRY(matcher_.matches(record_))) return false;
  if (!renderer_) return true;
  if (subject.decoding.shown) {
    shown_.reset(raw, part.partition.topic, part.partition.partition, *subject.decoding.shown);
  }
  SLUICE_TRY(renderer_->render(subject.decoding.shown ? shown_ : record_, rendered));
  return true;
}

inline void Judge::count_remark(const record::Field& judged, const record::Field* shown,
                                Trace& trace) {
  const record::Field& field = judged.remark().empty() && shown != nullptr ? *shown : judged;
  if (field.remark().empty() && !field.fell_back()) [[likely]]
    return;
  ++(field.fell_back() ? trace.fallbacks : trace.partial);
  (field.fell_back() ? remarks_.fallback : remarks_.partial).offer(field.remark());
}

void Judge::weigh_prefilter(std::uint64_t scanned, std::uint64_t tested) {
  trial_scanned_ += scanned;
  trial_tested_ += tested;
  if (trial_scanned_ < prefilter_trial) return;
  if (trial_tested_ > trial_scanned_ / 2) resting_ = prefilter_rest;
  trial_scanned_ = trial_tested_ = 0;
}

}  // namespace sluice::scan
