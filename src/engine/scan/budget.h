#pragma once

#include <cstddef>
#include <optional>

#include "base/core/bytes.h"

namespace sluice::scan {

/// How a read divides its memory. The defaults are those of a read that may take what it needs.
struct Budget {
  /// The budget for `memory` bytes. `most_threads` is the number of threads with memory to spare.
  static Budget of(std::optional<std::size_t> memory, std::size_t most_threads);

  std::size_t threads = 1;
  std::size_t tasks_per_thread = 4;
  /// About how many decompressed bytes make one task.
  std::size_t task_weight = mib;
  /// A task pauses when its output passes this.
  std::size_t output_size = 4 * mib;
  /// Past this much undelivered output, only the oldest task may start.
  std::size_t finished_bytes = 32 * mib;
  /// What the newest-first windows of all partitions may hold. Each partition has two.
  std::size_t windows = 48 * mib;
  /// A thread takes turns with the whole process for a batch that decompresses to more than this.
  std::size_t own_batch = 16 * mib;
  /// What a summary, a timeline or the keys of `Search::latest` may hold before they spill.
  std::size_t collecting = 128 * mib;
  /// What the fetcher's buffers may hold.
  std::optional<std::size_t> fetching;
};

}  // namespace sluice::scan
