#include "kafka/direct/job.h"

#include <algorithm>

namespace sluice::client::direct {

std::size_t size_jobs(std::list<FetchJob>& queue, std::size_t size, double bytes_per_offset) {
  constexpr double margin = 1.25;
  constexpr std::size_t least = 4 * kib;
  std::size_t chosen = 0;
  std::size_t expected = 0;
  for (auto job = queue.begin(); job != queue.end() && expected < size; ++job, ++chosen) {
    PartitionRequest& ask = job->ask;
    ask.max_bytes = size;
    // Until a follower has heard where its partition ends, it may well be there already.
    const Offset end = std::min(ask.to, job->end);
    if (end == no_end || end <= ask.from) continue;

    const double guess = static_cast<double>(end - ask.from) * bytes_per_offset * margin;
    const auto wanted = static_cast<std::size_t>(std::min(guess, static_cast<double>(size)));
    const auto bytes = std::min(std::max(wanted, least) + job->needs, size);
    if (ask.to != no_end) ask.max_bytes = bytes;
    expected += bytes;
  }
  return chosen;
}

}  // namespace sluice::client::direct
