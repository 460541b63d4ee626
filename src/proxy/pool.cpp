#include "proxy/pool.h"

#include <pthread.h>
#include <sys/resource.h>

#include <system_error>
#include <utility>

namespace sluice::proxy {

void Pool::submit(std::move_only_function<void()> work) {
  std::unique_lock lock(mutex_);
  if (idle_ <= queue_.size() && threads_.size() < max_threads_) {
    try {
      threads_.emplace_back([this] { serve(); });
      ++idle_;
    } catch (const std::system_error&) {
      if (threads_.empty()) throw;
    }
  }
  queue_.push_back(std::move(work));
  lock.unlock();
  wake_.notify_one();
}

void Pool::serve() {
  ::pthread_setname_np(::pthread_self(), name_);
  // On Linux, this is about the calling thread alone.
  ::setpriority(PRIO_PROCESS, 0, ::getpriority(PRIO_PROCESS, 0) + niceness_);
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return finishing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    auto work = std::move(queue_.front());
    queue_.pop_front();
    --idle_;
    lock.unlock();
    work();
    work = nullptr;
    lock.lock();
    ++idle_;
  }
}

void Pool::finish() {
  std::unique_lock lock(mutex_);
  finishing_ = true;
  auto threads = std::exchange(threads_, {});
  lock.unlock();
  wake_.notify_all();
  for (std::thread& thread : threads) thread.join();
}

}  // namespace sluice::proxy
