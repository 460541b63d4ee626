#include "kafka/direct/offsets.h"

#include "kafka/client/errors.h"
#include "kafka/client/tiered_storage.h"
#include "sluice/wire/messages/find_coordinator.h"
#include "sluice/wire/messages/list_offsets.h"
#include "sluice/wire/messages/offset_fetch.h"
#include "sluice/wire/messages/offset_for_leader_epoch.h"

namespace sluice::client::direct {
namespace {

using wire::ErrorCode;

// The last versions before each request changed its shape.
constexpr std::int16_t list_offsets_cap = 7;
constexpr std::int16_t find_coordinator_cap = 3;
constexpr std::int16_t offset_fetch_cap = 7;
constexpr std::int16_t leader_epoch_cap = 4;

constexpr std::int16_t first_with_newest_stamp = 7;

/// The entry for `name` in a request's topics, added if it is not there.
auto& entry_for(auto& topics, const std::string& name) {
  const auto known =
      std::ranges::find_if(topics, [&](const auto& topic) { return topic.name == name; });
  if (known != topics.end()) return *known;
  topics.emplace_back().name = name;
  return topics.back();
}

/// The offsets in a response, in the order of `asked`.
Result<std::vector<Offset>> collect(const auto& topics, auto offset_of, auto&& asked,
                                    Error (*error_of)(ErrorCode)) {
  std::map<TopicPartition, Offset> found;
  for (const auto& topic : topics) {
    for (const auto& reply : topic.partitions) {
      const TopicPartition partition{topic.name, reply.partition_index};
      if (reply.error_code != ErrorCode::None)
        return fail(error_of(reply.error_code).within(describe(partition)));
      found[partition] = offset_of(reply);
    }
  }
  std::vector<Offset> offsets;
  for (const TopicPartition& partition : asked) {
    const auto offset = found.find(partition);
    if (offset == found.end())
      return fail(Fault::Unavailable, "the broker said nothing of {}", describe(partition));
    offsets.push_back(offset->second);
  }
  return offsets;
}

}  // namespace

Result<std::vector<Offset>> list_offsets(BrokerPool& cluster, const net::Address& leader,
                                         std::span<const OffsetQuery> queries, std::int64_t time,
                                         Isolation isolation, milliseconds timeout) {
  if (time == newest_stamp) {
    auto connection = SLUICE_TRY(cluster.connect(leader, timeout));
    const auto version = SLUICE_TRY(connection->version<wire::ListOffsetsRequest>());
    cluster.release(std::move(connection));
    if (version < first_with_newest_stamp)
      return fail(Fault::Unsupported, "the broker is older than Kafka 3.0");
  }
  wire::ListOffsetsRequest request;
  request.replica_id = -1;
  request.isolation_level = isolation == Isolation::Committed ? 1 : 0;
  std::vector<TopicPartition> asked;
  for (const auto& query : queries) {
    auto& partition = entry_for(request.topics, query.partition.topic).partitions.emplace_back();
    partition.partition_index = query.partition.partition;
    partition.current_leader_epoch = query.leader_epoch;
    partition.timestamp = time;
    asked.push_back(query.partition);
  }
  const auto response =
      SLUICE_TRY(cluster.call(leader, request, list_offsets_cap, timeout, lookup_allowance(time)));
  return collect(
      response.topics,
      [time](const auto& reply) { return time == newest_stamp ? reply.timestamp : reply.offset; },
      asked, leader_error);
}

Result<std::vector<Offset>> epoch_end_offsets(BrokerPool& cluster, const net::Address& leader,
                                              std::span<const OffsetQuery> queries,
                                              std::span<const LeaderEpoch> epochs,
                                              milliseconds timeout) {
  wire::OffsetForLeaderEpochRequest request;
  request.replica_id = -1;
  for (const OffsetQuery& query : queries) {
    if (request.topics.empty() || request.topics.back().topic != query.partition.topic)
      request.topics.emplace_back().topic = query.partition.topic;
    auto& partition = request.topics.back().partitions.emplace_back();
    partition.partition = query.partition.partition;
    partition.current_leader_epoch = query.leader_epoch;
    partition.leader_epoch = epochs[query.place].epoch;
  }
  // A partition may be asked about several epochs. Each reply names the last epoch up to the one
  // that was asked for, so the replies need not be matched with the questions.
  std::map<LeaderEpoch, Offset> found;
  std::size_t replies = 0;
  const auto response = SLUICE_TRY(cluster.call(leader, request, leader_epoch_cap, timeout));
  for (const auto& topic : response.topics) {
    for (const auto& reply : topic.partitions) {
      const TopicPartition partition{topic.topic, reply.partition};
      if (reply.error_code != ErrorCode::None)
        return fail(leader_error(reply.error_code).within(describe(partition)));
      found[{partition, reply.leader_epoch}] = reply.end_offset;
      ++replies;
    }
  }
  if (replies != queries.size())
    return fail(Fault::Unsupported, "the broker did not answer for every leader epoch");
  std::vector<Offset> ends;
  for (const OffsetQuery& query : queries)
    ends.push_back(found.try_emplace(epochs[query.place], -1).first->second);
  return ends;
}

Result<std::vector<Offset>> committed_offsets(BrokerPool& cluster, const std::string& group,
                                              std::span<const TopicPartition> partitions,
                                              milliseconds timeout) {
  wire::FindCoordinatorRequest find;
  find.key = group;
  const auto found = SLUICE_TRY(cluster.call_any(find, find_coordinator_cap, timeout));
  if (found.error_code != ErrorCode::None)
    return fail(within_group(wire::to_error(found.error_code), group));

  wire::OffsetFetchRequest request;
  request.group_id = group;
  request.topics.emplace();
  for (const auto& partition : partitions) {
    entry_for(*request.topics, partition.topic).partition_indexes.push_back(partition.partition);
  }
  const net::Address coordinator{found.host, static_cast<std::uint16_t>(found.port)};
  const auto response = SLUICE_TRY(cluster.call(coordinator, request, offset_fetch_cap, timeout));
  if (response.error_code != ErrorCode::None)
    return fail(within_group(wire::to_error(response.error_code), group));
  return collect(
      response.topics, [](const auto& reply) { return reply.committed_offset; }, partitions,
      wire::to_error);
}

}  // namespace sluice::client::direct
