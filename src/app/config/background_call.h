#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <optional>

namespace sluice::config {

using Deadline = std::chrono::steady_clock::time_point;

/// Runs `work` on a thread that nobody joins.
void run_detached(std::move_only_function<void()> work);

/// If such work still runs when the process exits, the libraries that it uses are not torn down
/// under it. Call this after the last errand has been started.
void leave_errands_behind();

/// A question to a broker or a registry, which its asker may stop waiting for. So `work` owns all
/// that it uses.
template <typename T>
class BackgroundCall {
 public:
  template <typename Work>
  explicit BackgroundCall(Work work) {
    auto task = std::make_unique<std::packaged_task<T()>>(std::move(work));
    answer_ = task->get_future();
    run_detached([task = std::move(task)] { (*task)(); });
  }

  /// Nothing if it has not come by then. Call it once.
  std::optional<T> answer_by(Deadline deadline) {
    if (answer_.wait_until(deadline) != std::future_status::ready) return std::nullopt;
    return answer_.get();
  }

 private:
  std::future<T> answer_;
};

}  // namespace sluice::config
