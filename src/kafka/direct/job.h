#pragma once

#include <cstddef>
#include <list>
#include <optional>

#include "kafka/direct/fetch_connection.h"

namespace sluice::client::direct {

/// A range of one partition that the direct fetcher is reading.
struct FetchJob {
  /// What the next fetch asks for.
  PartitionRequest request;
  /// The partition's readable end, as the last answer gave it.
  Offset end = no_end;
  /// The size of its next batch, when a response showed that and cut it short.
  std::size_t needs = 0;
  /// When the current run of failed attempts began.
  std::optional<Clock::time_point> failing_since;
  /// When the current run of answers with no records began, where the partition has some.
  std::optional<Clock::time_point> empty_since;
  bool cancelled = false;
  /// Other jobs may be on the same partition. See `SliceFetcher`.
  bool is_slice = false;
  /// What a slice is known to weigh, or 0.
  double bytes_per_offset = 0;
};

/// Chooses the jobs of one fetch of about `size` bytes, from the front of `queue`, and sets their
/// sizes. A short range asks for little, so that many fit in and little comes that is not wanted.
/// Jobs that wait for new records take no room, and no partition is chosen twice. Returns how many
/// were chosen.
std::size_t size_jobs(std::list<FetchJob>& queue, std::size_t size, double bytes_per_offset);

}  // namespace sluice::client::direct
