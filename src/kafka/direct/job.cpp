#include "kafka/direct/job.h"

#include <algorithm>

namespace sluice::client::direct {

std::size_t size_jobs(std::list<FetchJob>& queue, std::size_t size, double bytes_per_offset) {
  constexpr double margin = 1.25;
  constexpr double margin_of_slice = 1.15;
  constexpr std::size_t least = 4 * kib;
  std::size_t chosen = 0;
  std::size_t expected = 0;
  for (auto job = queue.begin(); job != queue.end() && expected < size; ++job, ++chosen) {
    PartitionRequest& request = job->request;
    const auto shares_partition = [&](const FetchJob& other) {
      return other.request.partition == request.partition;
    };
    if (job->is_slice && std::any_of(queue.begin(), job, shares_partition)) break;
    request.max_bytes = size;
    // Until a follower has heard where its partition ends, it may well be there already.
    const Offset end = std::min(request.to, job->end);
    if (end == no_end || end <= request.from) continue;

    const double each = job->bytes_per_offset > 0 ? job->bytes_per_offset * margin_of_slice
                                                  : bytes_per_offset * margin;
    const double guess = static_cast<double>(end - request.from) * each;
    const auto wanted = static_cast<std::size_t>(std::min(guess, static_cast<double>(size)));
    const auto bytes = std::min(std::max(wanted, least) + job->needs, size);
    if (request.to != no_end) request.max_bytes = bytes;
    expected += bytes;
  }
  return chosen;
}

}  // namespace sluice::client::direct
