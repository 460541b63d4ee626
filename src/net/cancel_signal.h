#pragma once

#include <atomic>
#include <chrono>

#include "base/result.h"

namespace sluice::net {

/// Ends every wait that watches it, at once and for good. Any thread may call any method.
class CancelSignal {
 public:
  CancelSignal();
  ~CancelSignal();
  CancelSignal(const CancelSignal&) = delete;
  CancelSignal& operator=(const CancelSignal&) = delete;

  /// Safe in a signal handler too.
  void fire();
  [[nodiscard]] bool fired() const { return fired_.load(); }

  /// Waits for `duration`. False if the signal fired first.
  bool sleep(std::chrono::milliseconds duration) const;

  /// Waits until `descriptor` has one of the `poll` events. Fails as `Cancelled`, or as
  /// `Unavailable` after `timeout`.
  [[nodiscard]] Result<> wait(int descriptor, short events,
                              std::chrono::milliseconds timeout) const;

  /// Readable once fired.
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  std::atomic<bool> fired_ = false;
};

}  // namespace sluice::net
