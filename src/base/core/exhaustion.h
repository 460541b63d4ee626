#pragma once

#include <chrono>
#include <optional>
#include <thread>
#include <type_traits>

#include "sluice/result.h"

// Running out of memory or threads ends the work that met it, and never the process.

namespace sluice {

/// In a `catch` block: a `Fault::Unavailable` if the exception is a failed allocation or a thread
/// that could not start. Nothing for any other.
std::optional<Error> current_exhaustion();

/// In a `catch` block: `current_exhaustion`, or for any other exception an error that names only
/// its type, as its text could hold anything.
Error current_failure();

/// The `Result` of `work`, or `current_failure` if it throws.
template <typename Work>
std::invoke_result_t<Work> or_failure(const Work& work) try {
  return work();
} catch (...) {
  return fail(current_failure());
}

/// For a thread that serves the whole process: starts `work` again after each exhaustion, until it
/// returns.
void outlast_exhaustion(const auto& work) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    try {
      work();
      return;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the loop tries again.
    } catch (...) {
      if (!current_exhaustion()) throw;
    }
  }
}

}  // namespace sluice
