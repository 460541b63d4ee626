#include "proxy/runtime/pool.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include "base/core/heap_trimmer.h"
#include "base/logging/log.h"

namespace sluice::proxy {
namespace {

constexpr std::chrono::seconds idle_thread_life{2};

/// Gives a thread's heap back to the system as the thread exits.
struct LastToGo {
  ~LastToGo() {
    trim_own_heap();
    // What lies before the thread's cached blocks joins the end of its heap as it exits.
    ::malloc_trim(0);
  }
};

}  // namespace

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
  // It is made before the buffers that work keeps for its thread, and so outlives them.
  thread_local const LastToGo last_to_go;
  ::pthread_setname_np(::pthread_self(), name_);
  // On Linux, this is about the calling thread alone.
  ::setpriority(PRIO_PROCESS, 0, ::getpriority(PRIO_PROCESS, 0) + niceness_);
  std::unique_lock lock(mutex_);
  while (true) {
    if (!wake_.wait_for(lock, idle_thread_life, [this] { return finishing_ || !queue_.empty(); }))
      return retire(lock);
    if (queue_.empty()) return;
    auto work = std::move(queue_.front());
    queue_.pop_front();
    --idle_;
    lock.unlock();
    try {
      work();
    } catch (const std::bad_alloc&) {
      logging::error("the proxy ran out of memory, so a connection may time out");
    }
    work = nullptr;
    lock.lock();
    ++idle_;
  }
}

void Pool::retire(std::unique_lock<std::mutex>& lock) {
  --idle_;
  const auto self = std::ranges::find(threads_, std::this_thread::get_id(), &std::thread::get_id);
  std::thread earlier = std::exchange(retired_, std::move(*self));
  threads_.erase(self);
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

void Pool::finish() {
  std::unique_lock lock(mutex_);
  finishing_ = true;
  auto threads = std::exchange(threads_, {});
  if (retired_.joinable()) threads.push_back(std::move(retired_));
  lock.unlock();
  wake_.notify_all();
  for (std::thread& thread : threads) thread.join();
}

}  // namespace sluice::proxy
