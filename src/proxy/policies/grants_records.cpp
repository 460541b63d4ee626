#include "proxy/chain/produce_split.h"
#include "proxy/policies/grants_checks.h"
#include "sluice/wire/messages/fetch.h"
#include "sluice/wire/messages/share_acknowledge.h"
#include "sluice/wire/messages/share_fetch.h"

namespace sluice::proxy::grants {
namespace {

using wire::ErrorCode;

/// A reason to close. The broker ends a share session with its connection, and frees the records
/// that it held.
constexpr const char* session_overreaches =
    "its share session holds a topic that the client may not read";

auto denied_share_fetch(const wire::ShareFetchRequest::FetchTopic& topic, ErrorCode code) {
  wire::ShareFetchResponse::ShareFetchableTopicResponse answer{.topic_id = topic.topic_id};
  for (const auto& partition : topic.partitions) {
    answer.partitions.push_back({.partition_index = partition.partition_index,
                                 .error_code = code,
                                 .acknowledge_error_code = partition.acknowledgement_batches.empty()
                                                               ? ErrorCode::None
                                                               : code,
                                 .current_leader = {.leader_id = -1, .leader_epoch = -1},
                                 .records = Bytes()});
  }
  return answer;
}

auto denied_acknowledge(const wire::ShareAcknowledgeRequest::AcknowledgeTopic& topic,
                        ErrorCode code) {
  wire::ShareAcknowledgeResponse::ShareAcknowledgeTopicResponse answer{.topic_id = topic.topic_id};
  for (const auto& partition : topic.partitions) {
    answer.partitions.push_back({.partition_index = partition.partition_index,
                                 .error_code = code,
                                 .current_leader = {.leader_id = -1, .leader_epoch = -1}});
  }
  return answer;
}

}  // namespace

Later<RequestResult> check_produce(AnyRequest request, Authorizer& auth) {
  const auto& topics = request.as<wire::ProduceRequest>().topic_data;
  co_await auth.learn(topics);
  std::vector<Rejection> rejections;
  for (std::size_t topic = 0; topic < topics.size(); ++topic) {
    const ErrorCode code = auth.verdict_on(Operation::Write, topics[topic]);
    if (code == ErrorCode::None) continue;
    for (std::size_t partition = 0; partition < topics[topic].partition_data.size(); ++partition) {
      rejections.push_back({.topic = topic, .partition = partition, .code = code});
    }
  }
  co_return reject_partitions(Request<wire::ProduceRequest>(request), std::move(rejections),
                              auth.context());
}

Later<ResponseResult> filter_produce(AnyResponse response, Authorizer& auth) {
  merge_rejections(Response<wire::ProduceResponse>(response));
  return auth.context().forward_response();
}

Later<RequestResult> check_fetch(AnyRequest request, Authorizer& auth) {
  const auto& fetch = request.as<wire::FetchRequest>();
  if (fetch.replica_id != -1 || fetch.replica_state.replica_id != -1) {
    return auth.refuse(ErrorCode::ClusterAuthorizationFailed, "fetch as a replica");
  }
  return auth.context().forward_request();
}

/// A Fetch is filtered on its way back, as only the response shows every topic of a fetch session.
Later<ResponseResult> filter_fetch(AnyResponse response, Authorizer& auth) {
  const auto& topics = response.as<wire::FetchResponse>().responses;
  co_await auth.learn(topics);
  for (std::size_t topic = 0; topic < topics.size(); ++topic) {
    const ErrorCode code = auth.verdict_on(Operation::Read, topics[topic]);
    if (code == ErrorCode::None) continue;
    for (auto& partition : response.edit_as<wire::FetchResponse>().responses[topic].partitions) {
      partition = {.partition_index = partition.partition_index,
                   .error_code = code,
                   .high_watermark = -1,
                   .records = Bytes()};
    }
  }
  co_return auth.context().forward_response();
}

/// A ShareFetch acquires records, so a denied topic must not reach the broker.
Later<RequestResult> check_share_fetch(AnyRequest request, Authorizer& auth) {
  auto& shared = auth.memory().shared;
  co_await auth.learn(std::vector(shared.begin(), shared.end()));
  for (const wire::Uuid& id : shared) {
    if (auth.verdict(Operation::Read, id) != ErrorCode::None) {
      co_return auth.context().request_result().close(session_overreaches);
    }
  }
  const Request<wire::ShareFetchRequest> fetch(request);
  RequestResult result = co_await withhold_unreadable(fetch, &wire::ShareFetchRequest::topics, auth,
                                                      denied_share_fetch);
  for (const auto& topic : fetch.body().topics) shared.insert(topic.topic_id);
  co_return result;
}

Later<ResponseResult> filter_share_fetch(AnyResponse response, Authorizer& auth) {
  const auto& topics = response.as<wire::ShareFetchResponse>().responses;
  co_await auth.learn(topics);
  for (const auto& topic : topics) {
    if (auth.verdict_on(Operation::Read, topic) != ErrorCode::None) {
      co_return auth.context().response_result().close(session_overreaches);
    }
  }
  co_return add_answers(response, &wire::ShareFetchResponse::responses);
}

Later<RequestResult> check_share_acknowledge(AnyRequest request, Authorizer& auth) {
  return withhold_unreadable(Request<wire::ShareAcknowledgeRequest>(request),
                             &wire::ShareAcknowledgeRequest::topics, auth, denied_acknowledge);
}

Later<ResponseResult> filter_share_acknowledge(AnyResponse response, Authorizer& /*auth*/) {
  return add_answers(response, &wire::ShareAcknowledgeResponse::responses);
}

}  // namespace sluice::proxy::grants
