#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "engine/record/record.h"
#include "engine/scan/task.h"
#include "engine/script/script.h"

namespace sluice::scan {

/// Lets a `TaskRunner` take a script's verdicts one record at a time, though they are made in
/// batches. The runner looks ahead, adds the records that pass the cheaper tests, and then comes to
/// each.
class ScriptStage {
 public:
  ScriptStage(std::shared_ptr<const script::Script> script, const std::atomic<bool>& stop)
      : runner_(std::move(script), stop) {}

  /// Answers from `passed`, the offsets that an earlier run accepted, and runs nothing. Null goes
  /// back to running. A script need not say the same twice, and a task's result has to stand.
  void replay(const std::vector<Offset>* passed) { passed_ = passed; }

  void begin_task() { task_began_ = Clock::now(); }

  /// Whether the task has gone on for so long that it should deliver what it has found.
  [[nodiscard]] bool should_pause() const {
    return empty() && passed_ == nullptr && Clock::now() - task_began_ > pause_after;
  }

  /// Starts a look-ahead, and forgets the last.
  void clear();

  /// Adds the next record, with the result of its cheaper tests. False when it should be the last.
  /// `notes` is called once all that the script needs has been decoded.
  template <typename CountNotes>
  bool add(record::RecordView& record, Result<bool> cheaper, const CountNotes& notes) {
    if (cheaper.value_or(false)) cheaper = runner_.add(record).transform([] { return true; });
    Entry& entry = entries_.emplace_back(cheaper.value_or(false));
    asked_ += entry.asked ? 1 : 0;
    notes(entry.notes);
    if (!cheaper) failure_ = std::move(cheaper).error();
    return !failure_ && !runner_.full() && asked_ < most_asked_ && entries_.size() < most_entries;
  }

  /// Whether every record that was added has been taken.
  [[nodiscard]] bool empty() const { return taken_ == entries_.size(); }

  /// Whether the next record passes the whole filter. It puts that record's notes into `trace`.
  Result<bool> take(RecordTrace& trace);

 private:
  static constexpr std::size_t most_entries = 16'384;
  static constexpr std::chrono::milliseconds pause_after{100};

  struct Entry {
    bool asked = false;
    NoteCounts notes;
  };

  script::Runner runner_;
  const std::vector<Offset>* passed_ = nullptr;
  std::vector<Entry> entries_;
  std::size_t taken_ = 0;
  std::size_t asked_ = 0;
  /// The most records in a batch. It follows the script's speed, so that a batch ends well within a
  /// pause.
  std::size_t most_asked_ = 8;
  Clock::time_point task_began_;
  Clock::time_point batch_began_;
  /// Why the last entry could not be tested.
  std::optional<Error> failure_;
};

}  // namespace sluice::scan
