#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>

#include "sluice/proxy/executor.h"

namespace sluice::proxy::kit {

/// The test kit's executor. Any thread may post tasks. The thread that made it takes them with
/// `next`, which alone moves the clock.
class ManualExecutor final : public Executor {
 public:
  void post(Task task) override { after({}, std::move(task)); }

  void after(Clock::duration delay, Task task) override {
    const std::lock_guard lock(mutex_);
    if (ended_) return;
    const auto room = Clock::time_point::max() - now_;
    tasks_.emplace(now_ + std::clamp(delay, Clock::duration(), room), std::move(task));
  }

  [[nodiscard]] bool on_thread() const override { return std::this_thread::get_id() == thread_; }

  [[nodiscard]] Clock::time_point now() const override {
    const std::lock_guard lock(mutex_);
    return now_;
  }

  /// Moves the clock to the next task and gives that, or else to `limit` and gives none.
  Task next(Clock::time_point limit) {
    const std::lock_guard lock(mutex_);
    if (tasks_.empty() || tasks_.begin()->first > limit) {
      now_ = limit;
      return nullptr;
    }
    auto first = tasks_.extract(tasks_.begin());
    now_ = first.key();
    return std::move(first.mapped());
  }

  /// Drops the tasks, and all that come later.
  void end() {
    // The tasks are destroyed after the lock is released, as destroying one may post another.
    std::multimap<Clock::time_point, Task> dropped;
    const std::lock_guard lock(mutex_);
    ended_ = true;
    dropped.swap(tasks_);
  }

 private:
  const std::thread::id thread_ = std::this_thread::get_id();
  mutable std::mutex mutex_;
  Clock::time_point now_{std::chrono::hours(1)};
  std::multimap<Clock::time_point, Task> tasks_;
  bool ended_ = false;
};

}  // namespace sluice::proxy::kit
