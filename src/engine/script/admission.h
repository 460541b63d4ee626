#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "base/core/memory_cap.h"
#include "sluice/result.h"

namespace sluice::script {

/// A permit for one read to run scripts, held until it is destroyed. A process gives out
/// `max_reads` at a time, to any thread.
class Admission {
 public:
  /// A refusal is `Fault::Unavailable`, as it is worth trying again.
  static Result<Admission> ask(std::optional<std::uint64_t> spare = spare_memory());

  Admission(Admission&& other) noexcept : workers_(std::exchange(other.workers_, 0)) {}
  Admission& operator=(Admission&&) = delete;
  ~Admission();

  /// How many workers there is memory for. At least one.
  [[nodiscard]] unsigned workers() const { return workers_; }

 private:
  explicit Admission(unsigned workers) : workers_(workers) {}

  unsigned workers_;
};

}  // namespace sluice::script
