#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <variant>

#include "engine/scan/read_state.h"
#include "engine/scan/workers.h"
#include "kafka/client/source.h"

namespace sluice::scan {

/// Fetches ranges of a read's partitions and filters them on every core. It gives each partition's
/// results back in offset order, with no holes. One thread calls it.
class ScanPipeline {
 public:
  /// A finished task, which lasts until the next call of `next`; a change in a group's assignment;
  /// or nothing, when it is time for `ReadState::check` or the caller will not wait.
  using Event = std::variant<std::monostate, QueuedTask*, client::Assigned, client::Revoked>;

  static Result<std::unique_ptr<ScanPipeline>> open(ReadState& state, client::Source& source);

  explicit ScanPipeline(ReadState& state);

  /// Starts on a range of the plan's part at `index`, which has no other range under way. The
  /// range is over with the result that reaches its end, is late or fails.
  void start(std::size_t index, OffsetSpan range);

  /// Gives up the part's range, if it has one. No more of its results arrive.
  void cancel(std::size_t index);

  /// Whether no range is under way.
  [[nodiscard]] bool idle() const { return jobs_.empty(); }

  enum class Wait { No, Yes };
  Result<Event> next(Wait wait = Wait::Yes);

  /// Runs `work` again on this thread, to find where a quota runs out in it. If the read has to
  /// stop during a wait for memory, it says why, and `work` must not be delivered.
  Result<std::optional<Stop>> rerun(QueuedTask& work, Quota quota);

  client::Fetcher& fetcher() { return *fetcher_; }

 private:
  struct Job {
    std::size_t index = 0;
    /// The offsets that have not yet become tasks.
    OffsetSpan unfetched;
    /// The fetcher's job, if it has one, and where that ends: at a skip, or with the range.
    std::optional<client::JobId> fetch;
    Offset fetch_to = 0;
  };

  [[nodiscard]] std::unique_ptr<TaskRunner> make_runner(MemoryPool::Patience patience = {}) const;
  Result<Event> advance(Wait wait);
  Task& add_task(client::JobId id, Job& job, Offset next);
  /// Ends the job's fetch if it has got to its end, passes any skip, and fetches what follows.
  void go_on(client::JobId id, Job& job);
  void end_fetch(Job& job);
  void accept(client::JobId id, client::Chunk& chunk);
  Result<Event> accept(client::FetchEvent event);
  QueuedTask* take_finished();
  void wake();
  void sleep();

  ReadState& state_;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool awake_ = false;

  client::JobId last_job_ = 0;
  std::unordered_map<client::JobId, Job> jobs_;
  std::unordered_map<std::size_t, client::JobId> job_of_part_;
  std::unordered_map<client::JobId, client::JobId> job_of_fetch_;
  std::deque<Task> backlog_;
  std::unique_ptr<QueuedTask> current_;
  std::unique_ptr<TaskRunner> own_runner_;
  /// What ended the wait of `own_runner_` for memory.
  std::optional<Stop> stopped_;
  /// A range could not be started.
  Result<> started_;

  // These two call `wake` from their threads, so they come last and end first.
  Workers workers_;
  std::unique_ptr<client::Fetcher> fetcher_;
};

}  // namespace sluice::scan
