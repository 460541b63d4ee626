#include "proxy/policies/grants_checks.h"
#include "sluice/wire/messages/describe_configs.h"
#include "sluice/wire/messages/describe_topic_partitions.h"
#include "sluice/wire/messages/metadata.h"

namespace sluice::proxy::grants {
namespace {

using wire::ErrorCode;
using Topic = wire::MetadataResponse::MetadataResponseTopic;

/// The first Metadata that can say not to create the topics that it names.
constexpr wire::Version first_without_creation = 4;
/// DescribeConfigs' resource type for a topic.
constexpr std::int8_t topic_resource = 2;

/// What a Metadata request asks for.
struct Asked {
  bool all = false;
  std::set<wire::Uuid> ids;
};

Asked asked_by(const wire::MetadataRequest& request, wire::Version version) {
  Asked asked{.all = !request.topics || (version == 0 && request.topics->empty())};
  if (!request.topics) return asked;
  for (const auto& topic : *request.topics) {
    if (!topic.topic_id.is_zero()) asked.ids.insert(topic.topic_id);
  }
  return asked;
}

/// The Metadata entry for a denied topic. It repeats only what the client gave: the id, or else the
/// name.
Topic denied(const auto& topic, const Asked& asked) {
  Topic answer{.error_code = ErrorCode::TopicAuthorizationFailed, .name = topic.name};
  if (asked.ids.contains(topic.topic_id)) {
    answer.topic_id = topic.topic_id;
    answer.name.reset();
  }
  return answer;
}

void hide(std::vector<Topic>& topics, const Asked& asked, const Authorizer& auth) {
  if (asked.all) {
    std::erase_if(topics, [&](const Topic& topic) {
      return !auth.allows(Operation::Any, topic.name.value_or(""));
    });
    return;
  }
  for (Topic& topic : topics) {
    if (topic.error_code == ErrorCode::UnknownTopicId && topic.name.value_or("").empty()) continue;
    if (auth.verdict(Operation::Any, topic.name.value_or("")) != ErrorCode::None) {
      topic = denied(topic, asked);
    }
  }
}

/// Whether the broker may be left to create the topics that `request` names, as it would without
/// the proxy. The request has one switch for them all.
bool may_create(const wire::MetadataRequest& request, const Authorizer& auth) {
  if (auth.shares_identity() || !request.topics) return false;
  return auth.allows_somewhere(Operation::Admin) ||
         std::ranges::all_of(*request.topics, [&](const auto& topic) {
           return auth.allows(Operation::Write, topic.name.value_or(""));
         });
}

/// The answer to a client with no grant: no broker, no cluster id, and a refusal for each named
/// topic.
wire::MetadataResponse empty_metadata(const wire::MetadataRequest& request, const Asked& asked,
                                      const Authorizer& auth) {
  auth.log_refusal("use this cluster");
  wire::MetadataResponse response;
  if (!request.topics) return response;
  for (const auto& topic : *request.topics) response.topics.push_back(denied(topic, asked));
  return response;
}

}  // namespace

Later<RequestResult> check_metadata(AnyRequest request, Authorizer& auth) {
  Context& context = auth.context();
  auto& metadata = request.edit_as<wire::MetadataRequest>();
  Asked asked = asked_by(metadata, request.version());
  if (!auth.allows_somewhere(Operation::Any)) {
    co_return context.request_result().respond(empty_metadata(metadata, asked, auth));
  }
  const bool creates = may_create(metadata, auth);
  if (!creates) metadata.allow_auto_topic_creation = false;
  if (creates || asked.all || request.version() >= first_without_creation) {
    request.carry(std::move(asked));
    co_return context.forward_request();
  }

  // The client's version would create the topics, so the filter asks in a newer one.
  const auto versions = co_await context.versions(wire::ApiKey::Metadata);
  if (!versions || versions->last < first_without_creation) {
    co_return context.request_result().close(
        "the broker is too old to look up a topic without creating it");
  }
  wire::MetadataResponse response = *co_await context.send(metadata);
  hide(response.topics, asked, auth);
  co_return context.request_result().respond(std::move(response));
}

Later<ResponseResult> filter_metadata(AnyResponse response, Authorizer& auth) {
  hide(response.edit_as<wire::MetadataResponse>().topics, *response.carried<Asked>(), auth);
  return auth.context().forward_response();
}

/// The broker is only ever asked for topics by name, or else its cursor could name a hidden one.
Later<RequestResult> check_describe_partitions(AnyRequest request, Authorizer& auth) {
  Context& context = auth.context();
  auto& describe = request.edit_as<wire::DescribeTopicPartitionsRequest>();
  wire::DescribeTopicPartitionsResponse refusals;
  if (describe.topics.empty()) {
    wire::MetadataRequest everything;
    everything.topics.reset();
    const auto metadata = co_await context.send(std::move(everything));
    std::set<std::string> names;
    for (const Topic& topic : metadata->topics) names.insert(topic.name.value_or(""));
    // The broker wants the cursor's topic in the list, even if that has been deleted since.
    if (describe.cursor) names.insert(describe.cursor->topic_name);
    for (const std::string& name : names) {
      if (auth.allows(Operation::Any, name)) describe.topics.push_back({.name = name});
    }
  } else {
    std::erase_if(describe.topics, [&](const auto& topic) {
      const ErrorCode code = auth.verdict(Operation::Any, topic.name);
      if (code != ErrorCode::None)
        refusals.topics.push_back({.error_code = code, .name = topic.name});
      return code != ErrorCode::None;
    });
  }
  // An empty list would ask for every topic.
  if (describe.topics.empty()) co_return context.request_result().respond(std::move(refusals));
  request.carry(std::move(refusals.topics));
  co_return context.forward_request();
}

Later<ResponseResult> filter_describe_partitions(AnyResponse response, Authorizer& /*auth*/) {
  return add_answers(response, &wire::DescribeTopicPartitionsResponse::topics);
}

/// A producer may want a topic's limits. Any other configuration is for admins.
Later<RequestResult> check_describe_configs(AnyRequest request, Authorizer& auth) {
  if (auth.allows_somewhere(Operation::Admin)) return auth.context().forward_request();
  decltype(wire::DescribeConfigsResponse::results) refusals;
  std::erase_if(request.edit_as<wire::DescribeConfigsRequest>().resources, [&](const auto& asked) {
    ErrorCode code = ErrorCode::ClusterAuthorizationFailed;
    if (asked.resource_type == topic_resource) {
      code = auth.verdict(Operation::Any, asked.resource_name);
    } else {
      auth.log_refusal("read a configuration other than a topic's");
    }
    if (code == ErrorCode::None) return false;
    refusals.push_back({.error_code = code,
                        .resource_type = asked.resource_type,
                        .resource_name = asked.resource_name});
    return true;
  });
  request.carry(std::move(refusals));
  return auth.context().forward_request();
}

Later<ResponseResult> filter_describe_configs(AnyResponse response, Authorizer& /*auth*/) {
  return add_answers(response, &wire::DescribeConfigsResponse::results);
}

}  // namespace sluice::proxy::grants
