#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>

#include "base/core/timestamp.h"
#include "server/store/store.h"

namespace sluice::server {

/// Keeps callers who are not signed in from filling the disk with audit entries. Past an allowance
/// their refusals are only counted. A thread of its own records the counts every few seconds, and
/// once more on destruction. Any thread may call it, and the store has to outlive it.
class AnonymousRefusals {
 public:
  explicit AnonymousRefusals(store::Store& store);

  /// Whether one more refusal may have an entry of its own.
  bool take_allowance();

  /// Counts a refusal for a later entry. It does not wait for the store.
  void count(const std::string& address, std::string_view action, const std::string& reason);

 private:
  /// By address, action and reason.
  using Counts = std::map<std::tuple<std::string, std::string, std::string>, std::uint64_t>;

  void record_counts(const std::stop_token& stop);

  store::Store& store_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// When the allowance will be full again.
  Clock::time_point refilled_;
  Counts counts_;
  std::jthread thread_;
};

}  // namespace sluice::server
