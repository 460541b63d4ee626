#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>

#include "access/audit_entry.h"
#include "server/store/store.h"

namespace sluice::server {

/// Keeps those who are not signed in from filling the disk with refusals. Past an allowance their
/// refusals are counted, and a thread records the counts. Any thread may call it.
class AnonymousRefusals {
 public:
  explicit AnonymousRefusals(store::Store& store);
  /// Records what is still counted.
  ~AnonymousRefusals();

  /// Whether one more refusal may have an entry of its own.
  bool take_allowance();

  /// It does not wait.
  void count(const std::string& address, std::string_view action, const std::string& reason);

 private:
  using Clock = std::chrono::steady_clock;
  /// By address, action and reason.
  using Counts = std::map<std::tuple<std::string, std::string, std::string>, std::uint64_t>;

  void record_counts(const std::stop_token& stop);

  store::Store& store_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// When the allowance will be whole again.
  Clock::time_point refilled_;
  Counts counts_;
  std::jthread thread_;
};

}  // namespace sluice::server
