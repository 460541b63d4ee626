#include "kafka/protocol/reader.h"
#include "proxy/policies/grants_checks.h"
#include "sluice/wire/messages/add_partitions_to_txn.h"
#include "sluice/wire/messages/consumer_group_heartbeat.h"
#include "sluice/wire/messages/join_group.h"
#include "sluice/wire/messages/share_group_heartbeat.h"

// Joining a group or a transaction is all or nothing. A member that could not read a topic would
// still be given its partitions, and so keep them from the others.

namespace sluice::proxy::grants {
namespace {

using wire::ErrorCode;
using Names = std::vector<std::string>;

/// The first version of AddPartitionsToTxn that only brokers send.
constexpr wire::Version first_for_brokers = 4;

/// Adds the topics that every version of a consumer's subscription starts with.
bool read_subscription(Bytes subscription, Names& topics) {
  wire::Reader reader(subscription);
  reader.integer<std::int16_t>();
  for (auto left = reader.integer<std::int32_t>(); left > 0 && reader.ok(); --left) {
    topics.emplace_back(reader.take(reader.integer<std::uint16_t>()));
  }
  return reader.ok();
}

RequestResult check_subscription(const std::optional<Names>& topics, const Authorizer& auth) {
  const auto is_denied = [&](const std::string& topic) {
    return auth.verdict(Operation::Read, topic) != ErrorCode::None;
  };
  if (topics && std::ranges::any_of(*topics, is_denied)) {
    return auth.quiet().refuse(ErrorCode::TopicAuthorizationFailed,
                               "read every topic that it subscribes to");
  }
  return auth.context().forward_request();
}

}  // namespace

Later<RequestResult> check_join(AnyRequest request, Authorizer& auth) {
  const auto& join = request.as<wire::JoinGroupRequest>();
  if (join.protocol_type != "consumer") return auth.context().forward_request();
  Names topics;
  for (const auto& protocol : join.protocols) {
    if (!read_subscription(protocol.metadata, topics)) {
      return auth.refuse(ErrorCode::InconsistentGroupProtocol,
                         "join a group with a subscription that is cut short");
    }
  }
  return check_subscription(std::move(topics), auth);
}

Later<RequestResult> check_consumer_heartbeat(AnyRequest request, Authorizer& auth) {
  const auto& heartbeat = request.as<wire::ConsumerGroupHeartbeatRequest>();
  // The broker would match a pattern against all topics that its own ACLs allow.
  if (!heartbeat.subscribed_topic_regex.value_or("").empty() &&
      !auth.allows_every_topic(Operation::Read)) {
    return auth.refuse(ErrorCode::TopicAuthorizationFailed,
                       "subscribe by a pattern, which takes a grant on every topic");
  }
  return check_subscription(heartbeat.subscribed_topic_names, auth);
}

Later<RequestResult> check_share_heartbeat(AnyRequest request, Authorizer& auth) {
  return check_subscription(request.as<wire::ShareGroupHeartbeatRequest>().subscribed_topic_names,
                            auth);
}

Later<RequestResult> check_add_partitions(AnyRequest request, Authorizer& auth) {
  if (request.version() >= first_for_brokers) {
    return auth.refuse(ErrorCode::ClusterAuthorizationFailed, "add to a transaction as a broker");
  }
  wire::AddPartitionsToTxnResponse refusal;
  bool allowed = true;
  for (const auto& topic : request.as<wire::AddPartitionsToTxnRequest>().v3_and_below_topics) {
    const ErrorCode code = auth.verdict(Operation::Write, topic.name);
    allowed = allowed && code == ErrorCode::None;
    auto& answer = refusal.results_by_topic_v3_and_below.emplace_back();
    answer.name = topic.name;
    for (const std::int32_t partition : topic.partitions) {
      answer.results_by_partition.push_back(
          {.partition_index = partition,
           .partition_error_code =
               code == ErrorCode::None ? ErrorCode::OperationNotAttempted : code});
    }
  }
  if (allowed) return auth.context().forward_request();
  return auth.context().request_result().respond(std::move(refusal));
}

}  // namespace sluice::proxy::grants
