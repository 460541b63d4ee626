#pragma once

#include <poll.h>

#include <atomic>
#include <chrono>
#include <span>

#include "net/core/descriptor.h"
#include "sluice/result.h"

namespace sluice::net {

/// Ends every wait that watches it, at once and for good. Any thread may call any method.
class CancelSignal {
 public:
  CancelSignal();

  /// Safe in a signal handler too.
  void fire();
  [[nodiscard]] bool fired() const { return fired_.load(); }

  /// Fails as `Cancelled` once fired.
  [[nodiscard]] Result<> check() const;

  /// Waits for `duration`. False if the signal fired first.
  bool sleep(std::chrono::milliseconds duration) const;

  /// Waits until one of `watched` has an event, which it fills in. False after `timeout`. Fails as
  /// `Cancelled` once fired.
  [[nodiscard]] Result<bool> wait(std::span<pollfd> watched,
                                  std::chrono::milliseconds timeout) const;

  /// Readable once fired. Negative if the process had no descriptor to spare.
  [[nodiscard]] int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
  std::atomic<bool> fired_ = false;
};

}  // namespace sluice::net
