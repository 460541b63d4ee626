#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace sluice::server {

/// Slows the guessing of passwords, with a token bucket for each name, each address, and each pair
/// of the two. A name's bucket refills faster than one address may drain it, so one guesser cannot
/// lock the user out elsewhere. It never waits, stores no name, and does not know which names
/// exist. Any thread may use it.
class Throttle {
 public:
  using Clock = std::chrono::steady_clock;

  /// While `capacity` buckets are in use, an attempt that needs another is refused. Forgetting one
  /// instead would let a flood of names clear the way for a guesser.
  explicit Throttle(std::size_t capacity = 100'000);

  /// Counts an attempt as failed before it is made, so that parallel ones gain nothing. If a bucket
  /// is empty, it counts nothing and gives the time to wait.
  [[nodiscard]] std::optional<std::chrono::seconds> charge(std::string_view name,
                                                           const std::string& address,
                                                           Clock::time_point now);

  /// Takes back the charge for an attempt that was right, or could not be checked.
  void refund(std::string_view name, const std::string& address);

 private:
  using Keys = std::array<std::string, 3>;
  [[nodiscard]] Keys keys_of(std::string_view name, const std::string& address) const;

  const std::size_t capacity_;
  const std::string secret_;
  std::mutex mutex_;
  /// When each bucket will be full again.
  std::map<std::string, Clock::time_point> clear_at_;
  Clock::time_point next_sweep_;
};

}  // namespace sluice::server
