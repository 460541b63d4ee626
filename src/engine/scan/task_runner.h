#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>

#include "engine/filter/candidates.h"
#include "engine/filter/matcher.h"
#include "engine/mask/as_text/batch_masker.h"
#include "engine/record/record.h"
#include "engine/scan/budget.h"
#include "engine/scan/request.h"
#include "engine/scan/script_stage.h"
#include "engine/scan/sink.h"
#include "engine/scan/task.h"
#include "kafka/protocol/compression.h"

namespace sluice::scan {

/// One thread's work on records. It takes a task at a time, and decompresses, masks, prefilters,
/// tests and renders its batches.
/// It is written for every record, so it shares no cache line with what other threads use.
class alignas(128) TaskRunner {
 public:
  /// `renderer` is null when matches are only counted. A wait for memory ends when `patience`
  /// fails.
  TaskRunner(const ReadRequest& request, const ScanSettings& settings, DecodeNotes& notes,
             std::unique_ptr<Renderer> renderer, const Budget& budget,
             MemoryPool::Patience patience);

  /// Replaces `result`, reusing its buffers.
  void run(const Task& task, Quota quota, TaskResult& result);

  /// Runs a finished task again with a smaller quota. A script's verdicts stay as they were.
  void run_again(const Task& task, Quota quota, TaskResult& result);

  /// Makes `run` return soon, now and from now on, with a result that is of no use. Any thread
  /// may call it.
  void interrupt() { interrupted_ = true; }

  /// Whether it holds memory that it borrowed for a large batch. Call `give_back` before a pause.
  [[nodiscard]] bool borrows() const { return decompressor_.borrows(); }
  void give_back() { decompressor_.give_back(); }

 private:
  void run_batches(const Task& task, Quota quota, TaskResult& result);
  /// How much output makes the task pause in a batch of this size.
  std::size_t allow_output(std::size_t batch_size, TaskResult& result) const;
  /// Decompresses and masks one batch, and runs its records. Sets `result.ending` if the task ends.
  Result<> run_batch(const Task& task, Bytes bytes, Quota quota, TaskResult& result);
  /// Filters and renders one batch's records. Masks have already been applied.
  Result<> run_records(const Task& task, const wire::BatchHeader& header, Bytes records,
                       const serde::Serdes& serdes, Quota quota, TaskResult& result);
  /// Makes `record_` stand for `raw`, as filters see it or as it is shown.
  void load(const PlannedPartition& part, const wire::RawRecord& raw, bool shown = false);
  /// Adds what the masks did to a record, whether or not it was tested.
  void count_masking(RecordTrace& trace, TaskResult& result);
  /// Puts `record_` to every test but a script.
  Result<bool> test(const PlannedTopic& planned);
  /// Queues `raw`, and the records after it that `wanted` accepts, for the script worker, so that
  /// it runs them in one round trip.
  void look_ahead(const PlannedPartition& part, wire::RawRecord raw, wire::RecordReader reader,
                  Offset end, const auto& wanted);
  /// Tests one record, notes the verdict in `trace`, and renders it if it matches.
  Result<> run_record(const PlannedPartition& part, const wire::RawRecord& raw,
                      filter::Glance glance, RecordTrace& trace, TaskResult& result);
  /// Notes in `counts` what the tests made of `record_`.
  void inspect_tested(const PlannedTopic& planned, NoteCounts& counts);
  /// Gives a summary the match in `record_`, and notes in `counts` what it made of that.
  Result<> summarise(const PlannedTopic& planned, NoteCounts& counts, TaskResult& result);
  /// The formats of a record that the prefilter, the time range or the wanted key has ruled out.
  [[nodiscard]] RecordFormats inspect_skipped(const PlannedPartition& part,
                                              const wire::RawRecord& raw,
                                              const serde::Serdes& serdes) const;
  /// Whether a searched side is in the registry's framing, which the prefilter cannot see into.
  [[nodiscard]] bool needs_decoding(const PlannedTopic& planned, const wire::RawRecord& raw) const;
  /// Counts what the serdes have said of `record_` so far, unless `counts` has more already.
  void count_notes(NoteCounts& counts);

  const bool traces_;
  const TimeRange times_;
  const Offset first_offset_;
  /// Records stamped after this end their partition.
  const Timestamp late_after_;
  const std::size_t output_size_;
  const std::size_t own_batch_;
  const FormatInspector inspector_;
  /// Set when the search summarises.
  const std::optional<FormatInspector> summary_inspector_;
  const bool groups_;
  const bool tests_;
  /// The filter for a `mask::Sieve`, unless the read has to report on every record's key.
  const std::optional<filter::CompiledFilter> sifted_by_;
  DecodeNotes& notes_;
  const std::unique_ptr<Renderer> renderer_;
  wire::Decompressor decompressor_;
  std::map<const PlannedTopic*, mask::BatchMasker> maskers_;
  /// The masker that wrote the current batch's records. Null when they are as stored.
  mask::BatchMasker* masker_ = nullptr;
  filter::Matcher matcher_;
  WantedKey::Memory key_memory_;
  record::RecordView record_;
  std::atomic<bool> interrupted_ = false;
  std::optional<ScriptStage> script_;
  filter::PrefilterTrial trial_;
};

}  // namespace sluice::scan
