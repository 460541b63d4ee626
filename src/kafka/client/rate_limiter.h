#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "base/core/timestamp.h"

namespace sluice::client {

/// Spaces transfers out to a number of bytes per second. Idle time earns no credit. Not
/// thread-safe.
class RateLimiter {
 public:
  /// With no rate, everything is always ready.
  explicit RateLimiter(std::optional<std::uint64_t> bytes_per_second) : rate_(bytes_per_second) {}

  /// Counts a transfer that began at `began`.
  void spend(std::uint64_t bytes, Clock::time_point began) {
    if (!rate_) return;
    const std::chrono::duration<double> cost(static_cast<double>(bytes) /
                                             static_cast<double>(*rate_));
    ready_ = std::max(ready_, began) + std::chrono::duration_cast<Clock::duration>(cost);
  }

  /// When the transfers so far have been paid for.
  [[nodiscard]] Clock::time_point ready() const { return ready_; }

 private:
  std::optional<std::uint64_t> rate_;
  Clock::time_point ready_;
};

}  // namespace sluice::client
