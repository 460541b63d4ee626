#include "kafka/direct/broker_pool.h"

#include <algorithm>

#include "kafka/client/errors.h"
#include "sluice/wire/messages/metadata.h"

namespace sluice::client::direct {
namespace {

using wire::ErrorCode;

constexpr std::int16_t metadata_cap = 12;
/// Brokers and firewalls drop connections that have been idle for some minutes.
constexpr std::chrono::seconds longest_idle(60);

TopicMetadata read_topic(const auto& reply, const std::map<std::int32_t, net::Address>& nodes) {
  TopicMetadata metadata{.topic = {.name = reply.name.value_or(""),
                                   .partitions = static_cast<PartitionId>(reply.partitions.size()),
                                   .internal = reply.is_internal}};
  if (!reply.topic_id.is_zero()) metadata.topic.id = reply.topic_id.view();

  const std::string& name = metadata.topic.name;
  if (reply.error_code == ErrorCode::UnknownTopicOrPartition) {
    metadata.error = missing_topic(name);
  } else if (reply.error_code != ErrorCode::None) {
    metadata.error = within_topic(wire::to_error(reply.error_code), name);
  }

  metadata.leaders.resize(reply.partitions.size());
  for (const auto& partition : reply.partitions) {
    metadata.replication = std::max(metadata.replication, partition.replica_nodes.size());
    const auto node = nodes.find(partition.leader_id);
    const auto index = static_cast<std::size_t>(partition.partition_index);
    if (node != nodes.end() && index < metadata.leaders.size()) {
      metadata.leaders[index] = {node->second, partition.leader_epoch};
    }
  }
  return metadata;
}

}  // namespace

Result<Leader> TopicMetadata::leader_of(PartitionId partition) const {
  if (error) return fail(*error);
  const auto index = static_cast<std::size_t>(partition);
  if (index >= leaders.size() || !leaders[index])
    return fail(Fault::Unavailable, "it has no leader");
  return *leaders[index];
}

std::string describe(const TopicPartition& partition) {
  return formatted("{} partition {}", partition.topic, partition.partition);
}

Error leader_error(ErrorCode code) {
  Error error = wire::to_error(code);
  if (code == ErrorCode::UnknownTopicOrPartition || code == ErrorCode::UnknownTopicId)
    error.fault = Fault::Unavailable;
  return error;
}

BrokerPool::BrokerPool(ConnectionSettings settings, std::vector<net::Address> brokers)
    : settings_(std::move(settings)), brokers_(std::move(brokers)) {
  if (brokers_.empty()) brokers_ = settings_.bootstrap;
}

Result<std::unique_ptr<BrokerConnection>> BrokerPool::connect(const net::Address& address,
                                                              milliseconds timeout) {
  {
    const std::lock_guard lock(mutex_);
    while (auto idle = idle_.extract(address)) {
      if (Clock::now() - idle.mapped().since < longest_idle)
        return std::move(idle.mapped().connection);
    }
  }
  return BrokerConnection::open(address, settings_, signal_, timeout);
}

void BrokerPool::release(std::unique_ptr<BrokerConnection> connection) {
  const std::lock_guard lock(mutex_);
  const net::Address address = connection->address();
  const std::chrono::nanoseconds last = connection->last_call().first_byte;
  auto& quickest = round_trips_.try_emplace(address, last).first->second;
  quickest = std::min(quickest, last);
  idle_.emplace(address, Idle{std::move(connection), Clock::now()});
}

bool BrokerPool::is_far(const net::Address& address) const {
  const std::lock_guard lock(mutex_);
  const auto known = round_trips_.find(address);
  return known != round_trips_.end() && known->second > slow_round_trip;
}

Result<ClusterMetadata> BrokerPool::metadata(std::span<const std::string> names,
                                             milliseconds timeout) {
  wire::MetadataRequest request;
  request.allow_auto_topic_creation = false;
  request.topics.reset();
  if (!names.empty()) request.topics.emplace();
  for (const auto& name : names) request.topics->emplace_back().name = name;
  const auto response = SLUICE_TRY(call_any(request, metadata_cap, timeout));
  if (response.brokers.empty()) return fail(Fault::Unavailable, "the cluster lists no brokers");

  std::map<std::int32_t, net::Address> nodes;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& broker : response.brokers) {
      const net::Address address{broker.host, static_cast<std::uint16_t>(broker.port)};
      nodes[broker.node_id] = address;
      if (!std::ranges::contains(brokers_, address)) brokers_.push_back(address);
    }
  }
  ClusterMetadata metadata;
  for (const auto& reply : response.topics)
    metadata[reply.name.value_or("")] = read_topic(reply, nodes);
  for (const auto& name : names) {
    if (metadata.contains(name)) continue;
    const Error omitted{Fault::Unavailable, "the broker said nothing of topic " + name};
    return fail(omitted);
  }
  return metadata;
}

std::vector<net::Address> BrokerPool::brokers() const {
  const std::lock_guard lock(mutex_);
  return brokers_;
}

milliseconds BrokerPool::share_of(milliseconds timeout, std::size_t brokers) {
  return timeout / std::min<std::size_t>(brokers, 4);
}

void BrokerPool::demote(const net::Address& address) {
  const std::lock_guard lock(mutex_);
  std::ranges::stable_partition(brokers_,
                                [&](const net::Address& other) { return other != address; });
}

}  // namespace sluice::client::direct
