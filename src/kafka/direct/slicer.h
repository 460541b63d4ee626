#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "base/core/bytes.h"
#include "kafka/client/source.h"

namespace sluice::client::direct {

/// A fetcher that can run several jobs on one partition, if each is a slice.
class SliceFetcher : public Fetcher {
 public:
  struct Hints {
    double bytes_per_offset = 0;
    /// The leader epoch of the batch before the slice, or -1.
    std::int32_t last_epoch = -1;
  };

  virtual void start_slice(JobId job, const TopicPartition& partition, Offset from, Offset to,
                           Hints hints) = 0;

  /// Makes a job a slice, which ends early at `to`. It may have gone further already.
  virtual void end_at(JobId job, Offset to) = 0;

  /// Whether the round trip to the partition's leader is long.
  virtual bool is_far(const TopicPartition& partition) = 0;
};

struct SliceLimits {
  /// About what one connection carries in a round trip.
  std::size_t slice_size = 3 * mib;
  /// How many slices may be under way, over all partitions.
  std::size_t most_slices = 8;
};

/// A connection carries one TCP window in each round trip, which is little on a far link. So this
/// fetcher cuts a long range of a far partition into slices, has `inner` fetch several at once, and
/// gives their records in order. It holds at most twice the slices' size, as copies, so that no
/// early slice waits for a buffer that a later one has.
std::unique_ptr<Fetcher> with_slicing(std::unique_ptr<SliceFetcher> inner, SliceLimits limits);

}  // namespace sluice::client::direct
