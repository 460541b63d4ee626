#include "engine/scan/task_runner.h"

#include <algorithm>
#include <utility>

#include "kafka/protocol/records.h"

namespace sluice::scan {
namespace {

using filter::Glance;
using serde::Side;

std::size_t size_of(NullableBytes bytes) { return bytes ? bytes->size() : 0; }

std::string describe(const PlannedPartition& part) {
  return formatted("{} partition {}", part.partition.topic, part.partition.partition);
}

void note_failure(Error error, Bytes batch, TaskResult& result) {
  result.error = std::move(error);
  if (result.error_time) return;
  if (const auto parsed = wire::parse_batch(batch))
    result.damaged_to = parsed->header.last_offset() + 1;
}

}  // namespace

TaskRunner::TaskRunner(const ReadRequest& request, const ScanSettings& settings, DecodeNotes& notes,
                       std::unique_ptr<Renderer> renderer, const Budget& budget,
                       MemoryPool::Patience patience)
    : traces_(settings.newest),
      times_(settings.times),
      first_offset_(settings.first_offset),
      late_after_(late_after(request.search, settings.times)),
      output_size_(budget.output_size),
      own_batch_(budget.own_batch),
      inspector_(request),
      summary_inspector_(request.search.summarises()
                             ? std::optional(FormatInspector::of_matches(request))
                             : std::nullopt),
      groups_(request.search.groups()),
      tests_(request.search.key || !request.filter.empty()),
      sifted_by_(inspector_.searches(Side::Key) ? std::nullopt : std::optional(request.filter)),
      notes_(notes),
      renderer_(std::move(renderer)),
      decompressor_({.own = budget.own_batch,
                     .patience = [this, patience = std::move(patience)]() -> Result<> {
                       if (interrupted_) return fail(Fault::Cancelled, "the read has ended");
                       return patience ? patience() : Result<>();
                     }}),
      matcher_(request.filter) {
  if (request.filter.script()) script_.emplace(request.filter.script(), interrupted_);
}

void TaskRunner::run(const Task& task, Quota quota, TaskResult& result) {
  run_batches(task, quota, result);
  if (traces_ || result.rendered.empty()) return;
  result.folded = renderer_->fold(result.rendered);
  if (result.folded) result.rendered.clear();
}

void TaskRunner::run_batches(const Task& task, Quota quota, TaskResult& result) {
  result = {.next = task.range.from,
            .rendered = std::move(result.rendered),
            .traces = std::move(result.traces)};
  result.rendered.clear();
  result.traces.clear();
  result.error = task.failure;
  if (task.skipped) {
    result.tally.skipped = static_cast<std::uint64_t>(task.range.to - task.range.from);
    if (traces_) result.traces.push_back(RecordTrace::of_skip(task.range.from, *task.skipped));
  }
  if (script_) script_->begin_task();
  for (auto batch = task.batches.begin(); batch != task.batches.end() && !result.error; ++batch) {
    if (auto done = run_batch(task, *batch, quota, result); !done)
      note_failure(std::move(done).error(), *batch, result);
    if (borrows() && LargeBatchMemory::shared().unpacked.waiting() > 0) give_back();
    if (result.ending == TaskEnd::Full && result.next == task.range.to)
      result.ending = TaskEnd::Covered;
    if (result.ending != TaskEnd::Covered) return;
  }
  if (result.error) {
    result.ending = TaskEnd::Failed;
  } else {
    result.next = task.range.to;
  }
}

void TaskRunner::run_again(const Task& task, Quota quota, TaskResult& result) {
  const std::vector<Offset> accepted = std::move(result.accepted);
  if (script_) script_->replay(&accepted);
  run(task, quota, result);
  if (script_) script_->replay(nullptr);
}

void TaskRunner::look_ahead(const PlannedPartition& part, wire::RawRecord raw,
                            wire::RecordReader reader, Offset end, const auto& wanted) {
  script_->clear();
  const auto notes = [&](NoteCounts& counts) { inspect_tested(*part.topic, counts); };
  for (;;) {
    load(part, raw);
    if (!script_->add(record_, test(*part.topic), notes)) return;
    do {
      if (!reader.next(raw) || raw.offset >= end || interrupted_.load(std::memory_order_relaxed))
        return;
    } while (!wanted(raw));
  }
}

Result<> TaskRunner::run_batch(const Task& task, Bytes bytes, Quota quota, TaskResult& result) {
  const PlannedPartition& part = *task.part;
  const auto in_part = [&](const Error& error) { return error.within(describe(part)); };
  const auto batch = SLUICE_TRY(wire::parse_batch(bytes).transform_error(in_part));
  if (batch.header.last_offset() < task.range.from || batch.header.base_offset >= task.range.to)
    return {};
  result.next = std::max(result.next, batch.header.base_offset);
  const Decoding& decoding = part.topic->decoding;
  const std::size_t copies = decoding.masking ? 2 : 1;
  const Bytes records = SLUICE_TRY(decompressor_.records(batch, copies).transform_error(in_part));
  masker_ = nullptr;
  record_.set_masked(decoding.masking != nullptr);
  record_.set_leader_epoch(batch.header.leader_epoch);
  if (!decoding.masking)
    return run_records(task, batch.header, records, part.topic->tested.plain(), quota, result);

  const serde::Serdes& shown = decoding.shown ? *decoding.shown : decoding.serdes;
  if (!maskers_.contains(part.topic)) {
    auto sieve = sifted_by_ ? mask::Sieve::make(decoding.masking->masks, *sifted_by_) : nullptr;
    maskers_.try_emplace(part.topic, decoding.masking, decoding.serdes, shown, std::move(sieve));
  }
  masker_ = &maskers_.at(part.topic);
  const auto masked = masker_->mask(batch.header, records, task.range.from, task.range.to);
  const Result<> done =
      run_records(task, masked.header, masked.records, *masked.serdes, quota, result);
  if (masked.records.size() > own_batch_ || records.size() > own_batch_) masker_->forget();
  SLUICE_TRY(done);
  return result.ending == TaskEnd::Covered ? masked.damage.transform_error(in_part) : Result<>();
}

// Going on in the middle of a batch means decompressing it again, so a large one pauses rarely. A
// buffer may grow to twice its content.
std::size_t TaskRunner::allow_output(std::size_t batch_size, TaskResult& result) const {
  // Groups that are all different take several times as much once they are folded.
  if (groups_) return std::clamp(output_size_ / 4, 128 * kib, mib);
  if (batch_size <= own_batch_) return std::max(output_size_, batch_size / 2);
  if (result.loan.size() == 0 && (renderer_ || traces_))
    result.loan = LargeBatchMemory::shared().output.borrow_spare(batch_size);
  return std::max({output_size_, own_batch_ / 2, result.loan.size() / 2});
}

Result<> TaskRunner::run_records(const Task& task, const wire::BatchHeader& header, Bytes records,
                                 const serde::Serdes& serdes, Quota quota, TaskResult& result) {
  const PlannedPartition& part = *task.part;
  const PlannedTopic& planned = *part.topic;
  const bool prefilters = !trial_.resting() && matcher_.select_prefilter(serdes);
  matcher_.start_batch(records);
  filter::Candidates candidates(matcher_, records);
  const std::size_t output_size = allow_output(records.size(), result);
  const OffsetSpan range{std::max(task.range.from, first_offset_), task.range.to};
  const bool detects = masker_ == nullptr &&
                       (planned.tested.detects(Side::Key) || planned.tested.detects(Side::Value));
  // In the usual search, a look at two bytes says all there is to know of a skipped record.
  const bool searches_only_json = inspector_.searches(Side::Value) &&
                                  !inspector_.searches(Side::Key) &&
                                  serdes.value->traits().verbatim;

  const auto is_asked_for = [&](const wire::RawRecord& raw) {
    return times_.holds(raw.timestamp) && (!planned.key || planned.key->may_hold(raw)) &&
           part.wants(raw.offset) &&
           (masker_ == nullptr || !masker_->reading(raw.offset).ruled_out);
  };
  const auto is_usual = [&](const wire::RawRecord& raw) {
    return searches_only_json && raw.value && filter::is_bracketed(*raw.value);
  };
  const auto may_match = [&](filter::Candidates& among, const wire::RawRecord& raw) {
    return !prefilters || among.include(raw.headers) ||
           (detects && !is_usual(raw) && needs_decoding(planned, raw));
  };
  const bool glances =
      searches_only_json && masker_ == nullptr && !script_ && !planned.key && matcher_.glances();
  const auto glance_at = [&](const wire::RawRecord& raw) {
    const bool is_plain =
        glances && is_usual(raw) && !(detects && serde::SerdePicker::is_framed(raw, Side::Value));
    return is_plain ? matcher_.glance(*raw.value, record_) : Glance::Unsure;
  };
  if (script_) script_->clear();

  // Locals, so that the loop keeps them in registers.
  ReadCounts tally = result.tally;
  Offset next = result.next;
  std::uint64_t tested = 0;
  std::uint64_t skipped_json = 0;
  TaskEnd ending = TaskEnd::Covered;
  Result<> failure;

  wire::RecordReader reader(header, records);
  for (wire::RawRecord raw;
       ending == TaskEnd::Covered && reader.next(raw) && raw.offset < range.to;) {
    const bool candidate = may_match(candidates, raw);
    if (raw.offset < range.from) continue;
    next = raw.offset;
    if (tally.scanned == quota.scanned) {
      ending = TaskEnd::ScannedQuota;
      break;
    }
    RecordTrace trace{.offset = raw.offset,
                      .timestamp = raw.timestamp,
                      .bytes = static_cast<std::uint32_t>(size_of(raw.key) + size_of(raw.value))};

    Glance glance = Glance::Fails;
    if (candidate && is_asked_for(raw)) {
      ++tested;
      glance = glance_at(raw);
      if (interrupted_.load(std::memory_order_relaxed)) ending = TaskEnd::Full;
    }
    if (glance != Glance::Fails) {
      if (script_ && script_->empty()) [[unlikely]] {
        filter::Candidates ahead = candidates;
        look_ahead(part, raw, reader, range.to, [&](const wire::RawRecord& later) {
          return may_match(ahead, later) && is_asked_for(later);
        });
      }
      const std::size_t before = result.rendered.size();
      if (const Result<> done = run_record(part, raw, glance, trace, result); !done) {
        result.rendered.resize(before);
        result.error_time = raw.timestamp;
        failure = fail(done.error().within(formatted("{} offset {}", describe(part), raw.offset)));
        break;
      }
      trace.rendered = static_cast<std::uint32_t>(result.rendered.size() - before);
      if (result.rendered.size() > output_size || interrupted_.load(std::memory_order_relaxed) ||
          (script_ && script_->should_pause()))
        ending = TaskEnd::Full;
      result.formats.add(trace.notes.formats);
    } else if (is_usual(raw)) [[likely]] {
      trace.notes.formats.value = PayloadFormat::Json;
      ++skipped_json;
    } else {
      trace.notes.formats = inspect_skipped(part, raw, serdes);
      result.formats.add(trace.notes.formats);
    }
    if (masker_ != nullptr) [[unlikely]]
      count_masking(trace, result);
    tally += trace;
    next = raw.offset + 1;
    if (traces_) {
      result.traces.push_back(trace);
      if (result.traces.size() * sizeof(RecordTrace) > output_size) ending = TaskEnd::Full;
    }
    if (raw.timestamp > late_after_) ending = TaskEnd::Late;
    if (tally.matched == quota.matched) ending = TaskEnd::MatchedQuota;
  }

  trial_.weigh(prefilters, tally.scanned - result.tally.scanned, tested);
  result.tally = tally;
  result.formats.values[std::to_underlying(PayloadFormat::Json)] += skipped_json;
  result.next = next;
  result.ending = ending;
  if (!failure) return failure;
  return reader.status().transform_error(
      [&](const Error& error) { return error.within(describe(part)); });
}

inline void TaskRunner::load(const PlannedPartition& part, const wire::RawRecord& raw, bool shown) {
  const serde::Serdes* serdes = nullptr;
  if (masker_ != nullptr) [[unlikely]] {
    const auto& reading = masker_->reading(raw.offset);
    serdes = shown ? reading.shown : reading.serdes;
  } else {
    serdes = &(shown ? part.topic->shown : part.topic->tested).of(raw);
  }
  record_.reset(raw, part.partition.topic, part.partition.partition, *serdes);
}

void TaskRunner::count_masking(RecordTrace& trace, TaskResult& result) {
  const auto& reading = masker_->reading(trace.offset);
  trace.hits = reading.hits;
  result.hits.add(reading.hits);
  for (const std::string_view note : reading.withheld) {
    if (note.empty()) continue;
    ++trace.notes.partial;
    notes_.partial.offer(note);
  }
}

Result<bool> TaskRunner::test(const PlannedTopic& planned) {
  if (planned.key && !SLUICE_TRY(planned.key->holds(record_.key(), key_memory_))) return false;
  return matcher_.matches(record_);
}

Result<> TaskRunner::run_record(const PlannedPartition& part, const wire::RawRecord& raw,
                                Glance glance, RecordTrace& trace, TaskResult& result) {
  const serde::SerdePicker& tested = part.topic->tested;
  // The framing of a key that no test reads is looked for only in a match.
  const bool defers_key =
      tests_ && tested.detects(Side::Key) && masker_ == nullptr && !inspector_.searches(Side::Key);
  if (script_) {
    trace.matched = SLUICE_TRY(script_->take(trace));
    if (trace.matched) result.accepted.push_back(raw.offset);
  } else {
    if (defers_key) {
      record_.reset(raw, part.partition.topic, part.partition.partition,
                    tested.of({.value = raw.value, .headers = raw.headers}));
    } else {
      load(part, raw);
    }
    trace.matched = !tests_ || glance == Glance::Passes || SLUICE_TRY(test(*part.topic));
    if (tests_ || !summary_inspector_) inspect_tested(*part.topic, trace.notes);
  }
  if (!trace.matched || !renderer_) return {};
  const bool restyled = part.topic->decoding.shown && !summary_inspector_;
  if (script_ || restyled || (defers_key && serde::SerdePicker::is_framed(raw, Side::Key)))
    load(part, raw, restyled);
  if (summary_inspector_) return summarise(*part.topic, trace.notes, result);
  SLUICE_TRY(renderer_->render(record_, result.rendered));
  count_notes(trace.notes);
  return {};
}

inline Result<> TaskRunner::summarise(const PlannedTopic& planned, NoteCounts& counts,
                                      TaskResult& result) {
  SLUICE_TRY(renderer_->render(record_, result.rendered));
  count_notes(counts);
  record::Payload& value = record_.value();
  if (value.repaired() && !value.fell_back() && counts.partial == 0) [[unlikely]] {
    counts.partial = 1;
    notes_.partial.offer("it is not UTF-8, so texts that differ may be counted as one");
  }
  RecordFormats& found = counts.formats;
  const bool was_broken = found.value == PayloadFormat::BrokenJson;
  found.key = summary_inspector_->of_tested(record_.key(), Side::Key, planned.decoding.key_chosen);
  found.value = summary_inspector_->of_tested(value, Side::Value, planned.decoding.value_chosen);
  if ((was_broken || (value.not_json() && value.bytes()->contains('{'))) &&
      (found.value == PayloadFormat::Json || found.value == PayloadFormat::Text)) [[unlikely]]
    found.value = PayloadFormat::BrokenJson;
  return {};
}

void TaskRunner::inspect_tested(const PlannedTopic& planned, NoteCounts& counts) {
  count_notes(counts);
  RecordFormats& found = counts.formats;
  found.key = inspector_.of_tested(record_.key(), Side::Key, planned.decoding.key_chosen);
  found.value = inspector_.of_tested(record_.value(), Side::Value, planned.decoding.value_chosen);
  if (matcher_.missed_broken_json(record_) &&
      (found.value == PayloadFormat::Json || found.value == PayloadFormat::Text)) [[unlikely]]
    found.value = PayloadFormat::BrokenJson;
}

RecordFormats TaskRunner::inspect_skipped(const PlannedPartition& part, const wire::RawRecord& raw,
                                          const serde::Serdes& serdes) const {
  const PlannedTopic& planned = *part.topic;
  if (!times_.holds(raw.timestamp) || !part.wants(raw.offset)) return {};
  const serde::Serdes& own = masker_ != nullptr ? *masker_->reading(raw.offset).serdes : serdes;
  RecordFormats found;
  if (inspector_.searches(Side::Key) && own.key->traits().verbatim)
    found.key = inspector_.of_text(raw.key, Side::Key, planned.decoding.key_chosen);
  if (planned.key && !planned.key->may_hold(raw)) return found;
  // A framed value that only a test of another part has ruled out was not taken for text.
  const bool decoded = masker_ == nullptr && planned.tested.detects(Side::Value) &&
                       !inspector_.searches(Side::Value);
  if (!decoded && own.value->traits().verbatim)
    found.value = inspector_.of_text(raw.value, Side::Value, planned.decoding.value_chosen);
  return found;
}

bool TaskRunner::needs_decoding(const PlannedTopic& planned, const wire::RawRecord& raw) const {
  const auto is_framed = [&](Side side) {
    return inspector_.searches(side) && planned.tested.detects(side) &&
           serde::SerdePicker::is_framed(raw, side);
  };
  return is_framed(Side::Value) || is_framed(Side::Key);
}

void TaskRunner::count_notes(NoteCounts& counts) {
  unsigned fallbacks = 0;
  unsigned partial = 0;
  for (const record::Payload* field : {&record_.key(), &record_.value()}) {
    if (field->note().empty() && !field->fell_back()) [[likely]]
      continue;
    ++(field->fell_back() ? fallbacks : partial);
    (field->fell_back() ? notes_.fallback : notes_.partial).offer(field->note());
  }
  if (fallbacks > counts.fallbacks) counts.fallbacks = fallbacks & 3U;
  if (partial > counts.partial) counts.partial = partial & 3U;
}

}  // namespace sluice::scan
