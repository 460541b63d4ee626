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

/// Makes the process skip its exit handlers if detached work still runs, so that no library is torn
/// down under that work. Call it after the last `BackgroundCall` has been started.
void abandon_background_calls_at_exit();

/// A request to a broker or a registry, on a thread of its own. The caller may stop waiting and
/// leave, so `work` has to own all that it uses.
template <typename T>
class BackgroundCall {
 public:
  template <typename Work>
  explicit BackgroundCall(Work work) {
    auto task = std::make_unique<std::packaged_task<T()>>(std::move(work));
    answer_ = task->get_future();
    run_detached([task = std::move(task)] { (*task)(); });
  }

  /// The result, or nothing if it has not come by the deadline. Call it once.
  std::optional<T> answer_by(Deadline deadline) {
    if (answer_.wait_until(deadline) != std::future_status::ready) return std::nullopt;
    return answer_.get();
  }

 private:
  std::future<T> answer_;
};

}  // namespace sluice::config
