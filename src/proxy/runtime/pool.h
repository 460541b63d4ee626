#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sluice::proxy {

/// Threads for work that blocks. It starts one whenever all are busy, up to a limit, and ends
/// those that stay idle, with the buffers that they keep. Any thread may call `submit`.
class Pool {
 public:
  /// Its threads show in `top` by `name`, a literal of up to 15 bytes, and yield to others by
  /// `niceness`.
  Pool(const char* name, std::size_t max_threads, int niceness = 0)
      : name_(name), max_threads_(max_threads), niceness_(niceness) {}
  ~Pool() { finish(); }

  /// `work` must not throw.
  void submit(std::move_only_function<void()> work);

  /// Waits for all that was submitted. Nothing may be submitted afterwards.
  void finish();

 private:
  void serve();
  void retire(std::unique_lock<std::mutex>& lock);

  const char* const name_;
  const std::size_t max_threads_;
  const int niceness_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::move_only_function<void()>> queue_;
  std::vector<std::thread> threads_;
  /// The last thread to have ended for want of work. The next one joins it.
  std::thread retired_;
  std::size_t idle_ = 0;
  bool finishing_ = false;
};

}  // namespace sluice::proxy
