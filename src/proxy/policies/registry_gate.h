#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "sluice/result.h"

namespace sluice::proxy {

/// Keeps one policy's clients from hammering the registry, and from each waiting for one that is
/// down. Its failures are all `Fault::Unavailable`, as none is a record's fault. For any thread.
class RegistryGate {
 public:
  using Clock = std::chrono::steady_clock;

  /// Calls `question`, which asks the registry. If the registry has failed of late, it repeats that
  /// failure instead.
  template <typename Question>
  auto ask(const Question& question) -> decltype(question()) {
    SLUICE_TRY(admit());
    const auto began = Clock::now();
    auto answer = question();
    SLUICE_TRY(note(answer ? nullptr : &answer.error(), began));
    return answer;
  }

  /// Waits for a turn, before a question that a client can cause at will. It fails if the registry
  /// has failed of late, or too many are waiting.
  Result<> await_turn();

 private:
  struct Trouble {
    Error error;
    Clock::time_point until;
  };

  Result<> admit();
  Result<> note(const Error* error, Clock::time_point began);

  std::mutex mutex_;
  std::optional<Trouble> trouble_;
  Clock::time_point next_turn_;
};

}  // namespace sluice::proxy
