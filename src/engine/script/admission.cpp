#include "engine/script/admission.h"

#include <algorithm>
#include <atomic>

#include "base/core/bytes.h"
#include "base/core/units.h"
#include "engine/script/limits.h"

namespace sluice::script {
namespace {

/// A worker at its limit, with its buffers and its thread's share of the read.
constexpr std::uint64_t worker_memory = 2 * max_memory;
constexpr std::uint64_t most_workers = 1024;

std::atomic<unsigned> admitted = 0;

}  // namespace

Result<Admission> Admission::ask(std::optional<std::uint64_t> spare) {
  const std::uint64_t workers =
      spare ? std::min(*spare / worker_memory, most_workers) : most_workers;
  if (workers == 0) {
    return fail(
        Fault::Unavailable,
        "memory is short: a read with a script needs {} and {} is free, so try again in a moment",
        format_size(worker_memory), format_size(*spare));
  }
  for (unsigned now = admitted; now < max_reads;) {
    if (admitted.compare_exchange_weak(now, now + 1))
      return Admission(static_cast<unsigned>(workers));
  }
  return fail(Fault::Unavailable, "{} reads with a script are running, so try again in a moment",
              max_reads);
}

Admission::~Admission() {
  if (workers_ != 0) --admitted;
}

}  // namespace sluice::script
