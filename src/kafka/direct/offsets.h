#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kafka/direct/broker_pool.h"

namespace sluice::client::direct {

struct OffsetQuery {
  TopicPartition partition;
  std::int32_t leader_epoch = -1;
  /// The query's place among all that were put to the leaders.
  std::size_t place = 0;
};

/// Asks the leader of some partitions for their offsets at `time`, as in `Source::offsets`.
Result<std::vector<Offset>> list_offsets(BrokerPool& cluster, const net::Address& leader,
                                         std::span<const OffsetQuery> queries, std::int64_t time,
                                         Isolation isolation, milliseconds timeout);

/// Asks the leader of some partitions where epochs end, as in `Source::epoch_ends`. Each query is
/// for the one of `epochs` at its place.
Result<std::vector<Offset>> epoch_end_offsets(BrokerPool& cluster, const net::Address& leader,
                                              std::span<const OffsetQuery> queries,
                                              std::span<const LeaderEpoch> epochs,
                                              milliseconds timeout);

/// Asks a group's coordinator for its positions, as in `Source::committed`.
Result<std::vector<Offset>> committed_offsets(BrokerPool& cluster, const std::string& group,
                                              std::span<const TopicPartition> partitions,
                                              milliseconds timeout);

}  // namespace sluice::client::direct
