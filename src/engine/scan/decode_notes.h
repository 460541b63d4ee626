#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>

namespace sluice::scan {

/// Keeps the first note that any thread offers, as an example for the summary.
class FirstNote {
 public:
  void offer(std::string_view note) {
    if (taken_.load(std::memory_order_relaxed)) return;
    const std::scoped_lock lock(mutex_);
    if (!taken_.exchange(true)) note_ = note;
  }

  [[nodiscard]] std::string get() const {
    const std::scoped_lock lock(mutex_);
    return note_;
  }

 private:
  std::atomic<bool> taken_ = false;
  mutable std::mutex mutex_;
  std::string note_;
};

/// What serdes said of a read's keys and values.
struct DecodeNotes {
  FirstNote fallback;
  FirstNote partial;
};

}  // namespace sluice::scan
