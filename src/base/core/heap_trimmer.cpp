#include "base/core/heap_trimmer.h"

#include <malloc.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <utility>

#include "base/core/bytes.h"
#include "base/core/exhaustion.h"

namespace sluice {
namespace {

constexpr std::chrono::seconds trim_interval{1};
constexpr int most_busy_intervals = 30;
/// Processor time: a process is quiet when it uses less in one interval.
constexpr std::clock_t quiet_time = CLOCKS_PER_SEC / 20;
/// With less processor time than this since the last trim, there is nothing new to give back.
constexpr std::clock_t least_work = CLOCKS_PER_SEC / 200;

constexpr int kept_at_end = 64 * mib;
/// glibc looks at the end of a heap when a block of at least 64 KiB is freed in it.
constexpr int nudge_size = 128 * kib;

void trim_until(const std::stop_token& stop, const std::function<void()>& also) {
  std::mutex mutex;
  std::condition_variable_any stopping;
  std::unique_lock lock(mutex);
  std::clock_t seen = std::clock();
  std::clock_t trimmed = seen;
  int intervals = 0;
  while (!stopping.wait_for(lock, stop, trim_interval, [&] { return stop.stop_requested(); })) {
    const std::clock_t now = std::clock();
    const bool quiet = now - std::exchange(seen, now) < quiet_time;
    if (++intervals < most_busy_intervals && (!quiet || now - trimmed < least_work)) continue;
    if (also) also();
    ::malloc_trim(0);
    seen = trimmed = std::clock();
    intervals = 0;
  }
}

}  // namespace

HeapTrimmer::HeapTrimmer(std::function<void()> also)
    : thread_([also = std::move(also)](const std::stop_token& stop) {
        outlast_exhaustion([&] { trim_until(stop, also); });
      }) {}

void keep_freed_memory() {
  ::mallopt(M_MMAP_THRESHOLD, 32 * mib);
  ::mallopt(M_TRIM_THRESHOLD, kept_at_end);
}

void trim_own_heap() {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  ::mallopt(M_TRIM_THRESHOLD, nudge_size);
  // Volatile, or the compiler would leave both calls out.
  void* volatile nudge = ::operator new(nudge_size, std::nothrow);
  ::operator delete(nudge);
  ::mallopt(M_TRIM_THRESHOLD, kept_at_end);
}

}  // namespace sluice
