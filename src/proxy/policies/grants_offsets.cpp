#include "proxy/policies/grants_checks.h"
#include "sluice/wire/messages/list_offsets.h"
#include "sluice/wire/messages/offset_commit.h"
#include "sluice/wire/messages/offset_fetch.h"
#include "sluice/wire/messages/offset_for_leader_epoch.h"
#include "sluice/wire/messages/txn_offset_commit.h"

namespace sluice::proxy::grants {
namespace {

using wire::ErrorCode;

/// The answer for a denied topic, in the APIs whose requests and responses both have `topics`, with
/// a `name`, and `partitions` with a `partition_index`.
template <typename M>
auto denied_topic(const typename decltype(M::topics)::value_type& topic, ErrorCode code) {
  typename decltype(M::Response::topics)::value_type answer{.name = topic.name};
  if constexpr (requires { topic.topic_id; }) answer.topic_id = topic.topic_id;
  for (const auto& partition : topic.partitions) {
    answer.partitions.push_back({.partition_index = partition.partition_index, .error_code = code});
  }
  return answer;
}

template <typename M>
Later<RequestResult> check_topics(AnyRequest request, Authorizer& auth) {
  return withhold_unreadable(Request<M>(request), &M::topics, auth, &denied_topic<M>);
}

auto denied_epochs(const wire::OffsetForLeaderEpochRequest::OffsetForLeaderTopic& topic,
                   ErrorCode code) {
  wire::OffsetForLeaderEpochResponse::OffsetForLeaderTopicResult answer{.topic = topic.topic};
  for (const auto& partition : topic.partitions) {
    answer.partitions.push_back({.error_code = code, .partition = partition.partition});
  }
  return answer;
}

/// The groups of an OffsetFetch that ask for every topic. Before v8 its one group counts as "".
using WholeGroups = std::set<std::string>;

/// A denied topic is left out of a whole group's offsets, and otherwise gets an error.
template <typename Topic>
Later<Done> filter_offsets(std::vector<Topic>& topics, bool whole, Authorizer& auth) {
  co_await auth.learn(topics);
  if (whole) {
    std::erase_if(topics, [quiet = auth.quiet()](const Topic& topic) {
      return quiet.verdict_on(Operation::Read, topic) != ErrorCode::None;
    });
  }
  for (Topic& topic : topics) {
    const ErrorCode code = auth.verdict_on(Operation::Read, topic);
    if (code == ErrorCode::None) continue;
    for (auto& partition : topic.partitions) {
      partition = {
          .partition_index = partition.partition_index, .committed_offset = -1, .error_code = code};
    }
  }
  co_return Done{};
}

}  // namespace

Later<RequestResult> check_list_offsets(AnyRequest request, Authorizer& auth) {
  return check_topics<wire::ListOffsetsRequest>(request, auth);
}

Later<ResponseResult> filter_list_offsets(AnyResponse response, Authorizer& /*auth*/) {
  return add_answers(response, &wire::ListOffsetsResponse::topics);
}

Later<RequestResult> check_leader_epoch(AnyRequest request, Authorizer& auth) {
  return withhold_unreadable(Request<wire::OffsetForLeaderEpochRequest>(request),
                             &wire::OffsetForLeaderEpochRequest::topics, auth, denied_epochs);
}

Later<ResponseResult> filter_leader_epoch(AnyResponse response, Authorizer& /*auth*/) {
  return add_answers(response, &wire::OffsetForLeaderEpochResponse::topics);
}

Later<RequestResult> check_commit(AnyRequest request, Authorizer& auth) {
  return check_topics<wire::OffsetCommitRequest>(request, auth);
}

Later<ResponseResult> filter_commit(AnyResponse response, Authorizer& /*auth*/) {
  return add_answers(response, &wire::OffsetCommitResponse::topics);
}

Later<RequestResult> check_txn_commit(AnyRequest request, Authorizer& auth) {
  return check_topics<wire::TxnOffsetCommitRequest>(request, auth);
}

Later<ResponseResult> filter_txn_commit(AnyResponse response, Authorizer& /*auth*/) {
  return add_answers(response, &wire::TxnOffsetCommitResponse::topics);
}

Later<RequestResult> check_offset_fetch(AnyRequest request, Authorizer& auth) {
  const auto& fetch = request.as<wire::OffsetFetchRequest>();
  WholeGroups whole;
  if (!fetch.topics) whole.emplace();
  for (const auto& group : fetch.groups) {
    if (!group.topics) whole.insert(group.group_id);
  }
  request.carry(std::move(whole));
  return auth.context().forward_request();
}

Later<ResponseResult> filter_offset_fetch(AnyResponse response, Authorizer& auth) {
  const WholeGroups& whole = *response.carried<WholeGroups>();
  auto& offsets = response.edit_as<wire::OffsetFetchResponse>();
  co_await filter_offsets(offsets.topics, whole.contains(""), auth);
  for (auto& group : offsets.groups) {
    co_await filter_offsets(group.topics, whole.contains(group.group_id), auth);
  }
  co_return auth.context().forward_response();
}

}  // namespace sluice::proxy::grants
