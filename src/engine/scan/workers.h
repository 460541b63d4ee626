#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "engine/scan/budget.h"
#include "engine/scan/task.h"
#include "engine/scan/task_runner.h"

namespace sluice::scan {

/// A task on its way through the workers.
struct QueuedTask {
  Task task;
  TaskResult result;
};

/// Runs tasks on several threads, and gives them back in the order that they were handed in. One
/// thread calls it.
class Workers {
 public:
  /// Each runner gets a thread. `wake` is called, from a worker, when `take` has something new.
  Workers(std::vector<std::unique_ptr<TaskRunner>> runners, const Budget& budget, Quota quota,
          std::function<void()> wake);
  ~Workers();

  /// Whether more tasks are needed to keep the threads busy.
  [[nodiscard]] bool hungry() const;

  void push_back(Task task);
  /// Puts a task before all others.
  void push_front(Task task);

  /// The oldest task, if it is finished.
  std::unique_ptr<QueuedTask> take();

  /// Fails once a thread has run out of memory. Its task never finishes.
  Result<> status();

  /// Gives back what `take` gave, so that its output buffer is used again.
  void recycle(std::unique_ptr<QueuedTask> work);

 private:
  enum class State { Waiting, Running, Finished };
  struct Slot {
    std::unique_ptr<QueuedTask> work;
    State state = State::Waiting;
  };

  void push(Task task, bool front);
  Slot* claim();
  void run(TaskRunner& runner);
  void serve(TaskRunner& runner);
  void close();

  const Budget budget_;
  const Quota quota_;
  const std::function<void()> wake_;
  std::vector<std::unique_ptr<TaskRunner>> runners_;

  std::mutex mutex_;
  std::condition_variable ready_;
  std::deque<Slot> slots_;
  /// Results that have been delivered, kept for their buffers.
  std::vector<TaskResult> spares_;
  std::size_t finished_bytes_ = 0;
  bool closing_ = false;
  std::optional<Error> failure_;

  std::vector<std::jthread> threads_;
};

}  // namespace sluice::scan
