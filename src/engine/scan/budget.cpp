#include "engine/scan/budget.h"

#include <algorithm>

namespace sluice::scan {
namespace {

/// The output that all workers may be building at once, ordinary records given.
constexpr std::size_t output_budget = 48 * mib;
/// A thread needs a decompressed batch, its masked copy, and their output.
constexpr std::size_t memory_per_thread = 4 * mib;
/// Below this, tasks that wait would hold most of what was fetched.
constexpr std::size_t roomy = 16 * mib;

}  // namespace

Budget Budget::of(std::optional<std::size_t> memory, std::size_t most_threads) {
  Budget budget{.threads = most_threads};
  if (memory)
    budget.threads = std::clamp<std::size_t>(*memory / memory_per_thread, 1, most_threads);
  budget.output_size = std::clamp(output_budget / budget.threads / 2, mib / 2, budget.output_size);
  if (!memory) return budget;

  // A quarter goes to the output of the workers, of the task that is being delivered and of one
  // that is run again. A buffer may grow to twice its content.
  budget.output_size = std::min(budget.output_size, *memory / 4 / (budget.threads + 2) / 2);
  budget.task_weight = std::clamp<std::size_t>(budget.output_size, 1, budget.task_weight);
  budget.finished_bytes = std::min(budget.finished_bytes, *memory / 8);
  budget.windows = std::min(budget.windows, *memory / 4);
  budget.own_batch = std::clamp(*memory / 4 / budget.threads, 2 * mib, budget.own_batch);
  budget.collecting = std::clamp(*memory / 4, 4 * mib, budget.collecting);
  budget.fetching = *memory / 3;
  if (*memory < roomy) budget.tasks_per_thread = 2;
  return budget;
}

}  // namespace sluice::scan
