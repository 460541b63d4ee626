#include <gmock/gmock.h>

#include <ranges>

#include "proxy/chain/produce_split.h"
#include "proxy/policies/built_in.h"
#include "sluice/proxy/apis/produce.h"
#include "sluice/proxy/test_kit.h"
#include "sluice/wire/messages/add_partitions_to_txn.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/consumer_group_heartbeat.h"
#include "sluice/wire/messages/delete_topics.h"
#include "sluice/wire/messages/describe_configs.h"
#include "sluice/wire/messages/describe_topic_partitions.h"
#include "sluice/wire/messages/fetch.h"
#include "sluice/wire/messages/join_group.h"
#include "sluice/wire/messages/metadata.h"
#include "sluice/wire/messages/offset_commit.h"
#include "sluice/wire/messages/offset_fetch.h"
#include "sluice/wire/messages/sasl_handshake.h"
#include "sluice/wire/messages/share_acknowledge.h"
#include "sluice/wire/messages/share_fetch.h"
#include "sluice/wire/messages/share_group_heartbeat.h"

namespace sluice::proxy {
namespace {

using namespace std::literals;
using namespace wire;
using Asked = MetadataRequest::MetadataRequestTopic;
using access::Permission;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr auto denied = ErrorCode::TopicAuthorizationFailed;

Uuid id_of(std::string name) {
  name.resize(16);
  return Uuid::of(name);
}

MetadataResponse metadata_of(std::initializer_list<std::string> names) {
  MetadataResponse metadata;
  for (const std::string& name : names) {
    metadata.topics.push_back({.name = name, .topic_id = id_of(name), .partitions = {{}}});
  }
  return metadata;
}

std::vector<std::string> names_in(const auto& topics) {
  std::vector<std::string> names;
  names.reserve(topics.size());
  for (const auto& topic : topics)
    names.push_back(std::optional<std::string>(topic.name).value_or(""));
  return names;
}

/// Each partition as "TOPIC/INDEX:ERROR".
std::vector<std::string> outcomes(const ProduceResponse& response) {
  std::vector<std::string> found;
  for (const auto& topic : response.responses) {
    for (const auto& partition : topic.partition_responses) {
      found.push_back(formatted("{}{}/{}:{}", topic.name, topic.topic_id.bytes.data(),
                                partition.index, std::to_underlying(partition.error_code)));
    }
  }
  return found;
}

ProduceRequest::TopicProduceData data_for(const std::string& topic,
                                          std::initializer_list<std::int32_t> partitions) {
  ProduceRequest::TopicProduceData data{.name = topic, .topic_id = id_of(topic)};
  for (const auto index : partitions) data.partition_data.push_back({index, "batch"});
  return data;
}

/// Accepts all of the next Produce, in reverse order.
void accept_produce(kit::Session& session) {
  const auto request = session.take_request<ProduceRequest>();
  ProduceResponse response;
  for (const auto& data : request.body.topic_data | std::views::reverse) {
    response.responses.push_back({.name = data.name, .topic_id = data.topic_id});
    for (const auto& partition : data.partition_data | std::views::reverse) {
      response.responses.back().partition_responses.push_back({.index = partition.index});
    }
  }
  session.answer(request, response);
}

/// Rejects the second partition of the first topic.
class RejectSecond final : public ProduceRequestFilter, public ProduceResponseFilter {
  Later<RequestResult> on_produce_request(Request<ProduceRequest> request,
                                          Context& context) override {
    return reject_partitions(
        request, {{0, 1, ErrorCode::InvalidRecord, "not JSON", {{7, "late"}, {2, "early"}}}},
        context);
  }
  Later<ResponseResult> on_produce_response(Response<ProduceResponse> response,
                                            Context& context) override {
    merge_rejections(response);
    return context.forward_response();
  }
};

TEST(ProduceSplit, AnswersEachPartitionOnceInTheOrderAsked) {
  kit::Listener listener;
  listener.add("reject", factory_of([] { return std::make_unique<RejectSecond>(); }));
  kit::Session session = listener.connect();
  session.send(ProduceRequest{.acks = 1,
                              .topic_data = {data_for("b", {5, 3, 4}), data_for("a", {3}),
                                             data_for("b", {3, 0})}},
               12);
  accept_produce(session);
  const auto response = session.take_response<ProduceResponse>().body;
  ASSERT_THAT(outcomes(response), ElementsAre("b/5:0", "b/3:87", "b/4:0", "b/0:0", "a/3:0"));
  const auto& rejected = response.responses[0].partition_responses[1];
  EXPECT_EQ(rejected.base_offset, -1);
  EXPECT_EQ(rejected.error_message, "not JSON");
  EXPECT_THAT(rejected.record_errors,
              ElementsAre(Rejection::RecordError{2, "early"}, Rejection::RecordError{7, "late"}));
}

/// The client may read and write "open", only read "in", and only write "out".
class Grants : public testing::Test {
 protected:
  void grant(std::vector<access::Grant> grants, bool shared = false) {
    const AccessRules rules{
        .place = {"main"}, .shared_identity = shared, .principals = {{"alice", {"hers"}}}};
    access.set(std::make_shared<ListenerAccess>(rules, access::Roles{{"hers", std::move(grants)}}));
  }

  kit::Session connect() {
    grant({{.allow = {Permission::Read}, .topics = {"open", "in"}},
           {.allow = {Permission::Write}, .topics = {"open", "out"}}});
    listener.add("grants", make_grants(access));
    kit::Session made = listener.connect({}, Principal{"alice", "certificate"});
    made.negotiate();
    return made;
  }

  /// Lets the proxy see the ids of all topics.
  MetadataResponse list_topics() {
    session.send(MetadataRequest{.topics = std::nullopt});
    session.answer(session.take_request<MetadataRequest>(),
                   metadata_of({"__consumer_offsets", "in", "open", "out", "secret"}));
    return session.take_response<MetadataResponse>().body;
  }

  /// For a request that must not reach the broker.
  template <typename M>
  M::Response answered_here(const M& request, std::optional<Version> version = {}) {
    session.send(request, version.value_or(M::max_version));
    EXPECT_EQ(session.at_broker(), 0);
    return session.take_response<typename M::Response>().body;
  }

  Reloadable<ListenerAccess> access;
  kit::Listener listener;
  kit::Session session = connect();
};

TEST_F(Grants, ProduceGoesOnWithoutItsDeniedTopics) {
  list_topics();
  for (const Version version : std::array<Version, 3>{3, 12, 13}) {
    ProduceRequest request{.acks = -1,
                           .topic_data = {data_for("in", {1, 0}), data_for("out", {2})}};
    session.send(request, version);
    accept_produce(session);
    EXPECT_THAT(outcomes(session.take_response<ProduceResponse>().body),
                ElementsAre("in/1:29", "in/0:29", "out/2:0"));
    request.topic_data.pop_back();
    EXPECT_THAT(outcomes(answered_here(request, version)), ElementsAre("in/1:29", "in/0:29"));
  }
}

TEST_F(Grants, ADeniedProduceWithNoAcksClosesTheConnection) {
  session.send(ProduceRequest{.topic_data = {data_for("in", {0})}}, 12);
  EXPECT_EQ(session.at_broker() + session.at_client(), 0);
  EXPECT_THAT(session.closed().value_or(""), HasSubstr("acks=0"));
  EXPECT_THAT(session.log().at(0).text, HasSubstr("alice may not write to topic in"));
}

TEST_F(Grants, TheAllowedPartOfAProduceWithNoAcksGoesOnFirst) {
  session.send(ProduceRequest{.topic_data = {data_for("in", {0}), data_for("out", {0})}}, 12);
  EXPECT_THAT(names_in(session.take_request<ProduceRequest>().body.topic_data), ElementsAre("out"));
  EXPECT_THAT(session.closed().value_or(""), HasSubstr("acks=0"));
}

TEST_F(Grants, AnIdWithNoNameIsNeverAllowed) {
  grant({{.allow = {Permission::Read, Permission::Write}}});
  const MetadataResponse unknown{
      .topics = {{.error_code = ErrorCode::UnknownTopicId, .topic_id = id_of("new")}}};
  session.send(ProduceRequest{.acks = 1, .topic_data = {data_for("new", {0})}}, 13);
  session.answer(session.take_request<MetadataRequest>(), unknown);
  EXPECT_THAT(outcomes(session.take_response<ProduceResponse>().body), ElementsAre("new/0:100"));

  session.send(FetchRequest{});
  session.answer(
      session.take_request<FetchRequest>(),
      {.responses = {{.topic_id = id_of("new"), .partitions = {{.records = "PRIVATE"}}}}});
  session.answer(session.take_request<MetadataRequest>(), unknown);
  const auto fetched = session.take_response<FetchResponse>();
  EXPECT_EQ(fetched.body.responses.at(0).partitions.at(0).error_code, ErrorCode::UnknownTopicId);
  EXPECT_THAT(*fetched.frame, Not(HasSubstr("PRIVATE")));
}

TEST_F(Grants, FetchIsJudgedByItsResponseAsASessionNamesNoTopics) {
  list_topics();
  for (const Version version : std::array<Version, 4>{7, 12, 13, 18}) {
    session.send(FetchRequest{.session_id = 9, .session_epoch = 4}, version);
    session.answer(
        session.take_request<FetchRequest>(),
        {.session_id = 9,
         .responses = {{"out", id_of("out"), {{.high_watermark = 8, .records = "PRIVATE"}}},
                       {"in", id_of("in"), {{.high_watermark = 8, .records = "public"}}}}});
    const auto fetched = session.take_response<FetchResponse>();
    EXPECT_THAT(*fetched.frame, Not(HasSubstr("PRIVATE")));
    EXPECT_EQ(fetched.body.session_id, 9);
    EXPECT_EQ(fetched.body.responses.at(0).partitions.at(0).error_code, denied);
    EXPECT_EQ(fetched.body.responses.at(0).partitions.at(0).high_watermark, -1);
    EXPECT_EQ(fetched.body.responses.at(1).partitions.at(0).records, "public");
  }
}

TEST_F(Grants, AReplicaFetchIsRefused) {
  constexpr auto refused = ErrorCode::ClusterAuthorizationFailed;
  EXPECT_EQ(answered_here(FetchRequest{.replica_id = 0}, 12).error_code, refused);
  EXPECT_EQ(answered_here(FetchRequest{.replica_id = -3}, 12).error_code, refused);
  EXPECT_EQ(answered_here(FetchRequest{.replica_state = {.replica_id = 2}}).error_code, refused);
}

TEST_F(Grants, ADeniedTopicIsNeitherAcquiredNorAcknowledged) {
  list_topics();
  session.send(ShareFetchRequest{
      .topics = {{id_of("out"), {{.acknowledgement_batches = {{}}}}}, {id_of("in"), {{}}}}});
  const auto fetch = session.take_request<ShareFetchRequest>();
  ASSERT_EQ(fetch.body.topics.size(), 1);
  EXPECT_EQ(fetch.body.topics[0].topic_id, id_of("in"));
  session.answer(fetch, {.responses = {{id_of("in"), {{.records = "public"}}}}});
  const auto fetched = session.take_response<ShareFetchResponse>();
  EXPECT_EQ(fetched.body.responses.at(0).partitions.at(0).records, "public");
  EXPECT_EQ(fetched.body.responses.at(1).partitions.at(0).error_code, denied);
  EXPECT_EQ(fetched.body.responses.at(1).partitions.at(0).acknowledge_error_code, denied);

  session.send(ShareAcknowledgeRequest{.topics = {{id_of("out"), {{}}}}});
  const auto acknowledge = session.take_request<ShareAcknowledgeRequest>();
  EXPECT_THAT(acknowledge.body.topics, IsEmpty());
  session.answer(acknowledge);
  const auto acknowledged = session.take_response<ShareAcknowledgeResponse>().body;
  EXPECT_EQ(acknowledged.responses.at(0).partitions.at(0).error_code, denied);

  grant({{.allow = {Permission::Read}, .topics = {"open"}}});
  session.send(ShareFetchRequest{.share_session_epoch = 2});
  EXPECT_EQ(session.at_broker(), 0);
  EXPECT_THAT(session.closed().value_or(""), HasSubstr("share session"));
}

TEST_F(Grants, AnothersShareSessionGivesNoRecords) {
  list_topics();
  session.send(ShareFetchRequest{.share_session_epoch = 2});
  session.answer(session.take_request<ShareFetchRequest>(),
                 {.responses = {{id_of("secret"), {{.records = "PRIVATE"}}}}});
  EXPECT_EQ(session.at_client(), 0);
  EXPECT_THAT(session.closed().value_or(""), HasSubstr("share session"));
}

TEST_F(Grants, OffsetsAreJudgedByIdToo) {
  list_topics();
  session.send(OffsetCommitRequest{.topics = {{"", id_of("out"), {{}}}, {"", id_of("in"), {{}}}}});
  const auto commit = session.take_request<OffsetCommitRequest>();
  ASSERT_EQ(commit.body.topics.size(), 1);
  session.answer(commit, {.topics = {{"", id_of("in"), {{}}}}});
  const auto committed = session.take_response<OffsetCommitResponse>().body;
  EXPECT_EQ(committed.topics.at(1).topic_id, id_of("out"));
  EXPECT_EQ(committed.topics.at(1).partitions.at(0).error_code, denied);

  session.send(
      OffsetFetchRequest{.groups = {{.group_id = "all", .topics = std::nullopt}, {"some"}}});
  const std::vector<OffsetFetchResponse::OffsetFetchResponseTopics> offsets{
      {"", id_of("out"), {{.committed_offset = 5}}}, {"", id_of("in"), {{.committed_offset = 6}}}};
  session.answer(session.take_request<OffsetFetchRequest>(),
                 {.groups = {{"all", offsets}, {"some", offsets}}});
  const auto groups = session.take_response<OffsetFetchResponse>().body.groups;
  EXPECT_THAT(groups.at(0).topics, ElementsAre(offsets[1]));
  EXPECT_EQ(groups.at(1).topics.at(0).partitions.at(0).committed_offset, -1);
  EXPECT_EQ(groups.at(1).topics.at(0).partitions.at(0).error_code, denied);
  EXPECT_EQ(groups.at(1).topics.at(1), offsets[1]);
}

TEST_F(Grants, MetadataTellsOnlyWhatTheClientGaveOfAHiddenTopic) {
  EXPECT_THAT(names_in(list_topics().topics), ElementsAre("in", "open", "out"));
  using Told = MetadataResponse::MetadataResponseTopic;
  for (const Asked& asked : {Asked{.name = "secret"}, Asked{id_of("secret"), std::nullopt}}) {
    session.send(MetadataRequest{.topics = std::vector{asked}});
    const auto request = session.take_request<MetadataRequest>();
    EXPECT_FALSE(request.body.allow_auto_topic_creation);
    session.answer(request, metadata_of({"secret"}));
    EXPECT_THAT(session.take_response<MetadataResponse>().body.topics,
                ElementsAre(Told{denied, asked.name, asked.topic_id}));
  }
}

TEST_F(Grants, AnOldMetadataIsAskedAgainInTheNewestVersionThatTheBrokerHas) {
  kit::Session old = listener.connect({}, Principal{"alice", "certificate"});
  old.send(MetadataRequest{.topics = std::vector<Asked>{{.name = "in"}, {.name = "secret"}}}, 1);
  old.answer(old.take_request<ApiVersionsRequest>(),
             {.api_keys = {{std::to_underlying(ApiKey::Metadata), 0, 7}}});
  const auto own = old.take_request<MetadataRequest>();
  EXPECT_EQ(own.header.api_version, 7);
  EXPECT_FALSE(own.body.allow_auto_topic_creation);
  old.answer(own, metadata_of({"in", "secret"}));
  const auto topics = old.take_response<MetadataResponse>().body.topics;
  EXPECT_EQ(topics.at(0).partitions.size(), 1);
  EXPECT_EQ(topics.at(1).error_code, denied);
  EXPECT_EQ(old.at_broker() + old.at_client(), 0);
}

TEST_F(Grants, TheBrokerIsAskedToDescribeOnlyVisibleTopics) {
  session.send(DescribeTopicPartitionsRequest{});
  session.answer(session.take_request<MetadataRequest>(), metadata_of({"secret", "out", "in"}));
  const auto all = session.take_request<DescribeTopicPartitionsRequest>();
  EXPECT_THAT(names_in(all.body.topics), ElementsAre("in", "out"));
  session.answer(all);
  session.take_response<DescribeTopicPartitionsResponse>();
  const auto hidden = answered_here(DescribeTopicPartitionsRequest{.topics = {{"secret"}}});
  EXPECT_EQ(hidden.topics.at(0).error_code, denied);
}

TEST_F(Grants, ASubscriptionNeedsEveryOneOfItsTopics) {
  const auto join = [](std::string subscription) {
    return JoinGroupRequest{.protocol_type = "consumer",
                            .protocols = {{"range", std::move(subscription)}}};
  };
  EXPECT_EQ(answered_here(join("\0\0\0\0\0\2\0\2in\0\3out"s)).error_code, denied);
  EXPECT_EQ(answered_here(join("\0\0\x7f\0\0\2\0\2in"s)).error_code,
            ErrorCode::InconsistentGroupProtocol);
  const std::vector<std::string> names{"in", "out"};
  EXPECT_EQ(
      answered_here(ConsumerGroupHeartbeatRequest{.subscribed_topic_names = names}).error_code,
      denied);
  EXPECT_EQ(answered_here(ShareGroupHeartbeatRequest{.subscribed_topic_names = names}).error_code,
            denied);
  const ConsumerGroupHeartbeatRequest pattern{.subscribed_topic_regex = "i.*"};
  EXPECT_EQ(answered_here(pattern).error_code, denied);

  session.send(join("\0\0\0\0\0\1\0\2in"s));
  grant({{.allow = {Permission::Read}, .topics = {"*"}}});
  session.send(pattern);
  EXPECT_EQ(session.at_broker(), 2);
}

TEST_F(Grants, ATransactionTakesAllOfItsPartitionsOrNone) {
  const AddPartitionsToTxnRequest add{.v3_and_below_topics = {{"out", {0}}, {"in", {0}}}};
  const auto results = answered_here(add, 3).results_by_topic_v3_and_below;
  EXPECT_EQ(results.at(0).results_by_partition.at(0).partition_error_code,
            ErrorCode::OperationNotAttempted);
  EXPECT_EQ(results.at(1).results_by_partition.at(0).partition_error_code, denied);
  EXPECT_EQ(answered_here(add, 4).error_code, ErrorCode::ClusterAuthorizationFailed);
}

TEST_F(Grants, AnAdminCallTakesAdminAndTheClientsOwnIdentity) {
  constexpr auto refused = ErrorCode::ClusterAuthorizationFailed;
  const DeleteTopicsRequest deletion{.topic_names = {"open"}};
  EXPECT_EQ(answered_here(deletion, 5).responses.at(0).error_code, refused);
  grant({{.allow = {Permission::Admin}}}, /*shared=*/true);
  EXPECT_EQ(answered_here(deletion, 5).responses.at(0).error_code, refused);
  EXPECT_EQ(answered_here(MetadataRequest{.topics = std::nullopt}), MetadataResponse{});

  grant({{.allow = {Permission::Admin}}});
  EXPECT_EQ(list_topics().topics.size(), 5);
  EXPECT_THAT(
      outcomes(answered_here(ProduceRequest{.acks = 1, .topic_data = {data_for("open", {0})}}, 12)),
      ElementsAre("open/0:29"));
  session.send(FetchRequest{}, 12);
  session.answer(session.take_request<FetchRequest>(),
                 {.responses = {{.topic = "open", .partitions = {{.records = "PRIVATE"}}}}});
  EXPECT_THAT(*session.take_response<FetchResponse>().frame, Not(HasSubstr("PRIVATE")));
  session.send(deletion, 5);
  EXPECT_EQ(session.at_broker(), 1);
}

TEST_F(Grants, ALoginNeedsNoGrantUnlessTheIdentityIsShared) {
  const SaslHandshakeRequest handshake{.mechanism = "PLAIN"};
  grant({}, /*shared=*/true);
  EXPECT_EQ(answered_here(handshake).error_code, ErrorCode::ClusterAuthorizationFailed);
  grant({});
  session.send(handshake);
  EXPECT_EQ(session.at_broker(), 1);
}

TEST_F(Grants, AskingForATopicCreatesItOnlyForAWriterUnderItsOwnIdentity) {
  const auto creates = [&](std::vector<Asked> topics, bool wanted = true) {
    session.send(MetadataRequest{.topics = std::move(topics), .allow_auto_topic_creation = wanted});
    return session.take_request<MetadataRequest>().body.allow_auto_topic_creation;
  };
  EXPECT_TRUE(creates({{.name = "out"}, {.name = "open"}}));
  EXPECT_FALSE(creates({{.name = "out"}}, /*wanted=*/false));
  EXPECT_FALSE(creates({{.name = "in"}}));
  EXPECT_FALSE(creates({{.name = "out"}, {.name = "in"}}));
  grant({{.allow = {Permission::Write, Permission::Admin}}}, /*shared=*/true);
  EXPECT_FALSE(creates({{.name = "out"}}));
}

TEST_F(Grants, OnlyTheConfigurationOfAVisibleTopicIsDescribed) {
  session.send(DescribeConfigsRequest{.resources = {{2, "secret"}, {2, "out"}, {4, "out"}}});
  const auto request = session.take_request<DescribeConfigsRequest>();
  ASSERT_EQ(request.body.resources.size(), 1);
  EXPECT_EQ(request.body.resources[0].resource_type, 2);
  EXPECT_EQ(request.body.resources[0].resource_name, "out");
  session.answer(request, {.results = {{.resource_name = "out"}}});
  const auto results = session.take_response<DescribeConfigsResponse>().body.results;
  ASSERT_EQ(results.size(), 3);
  EXPECT_EQ(results[0].error_code, ErrorCode::None);
  EXPECT_EQ(results[1].error_code, denied);
  EXPECT_EQ(results[2].error_code, ErrorCode::ClusterAuthorizationFailed);
}

TEST_F(Grants, WithNoGrantOnTheClusterMetadataIsEmpty) {
  grant({{.allow = {Permission::Read, Permission::Write}, .clusters = {"other"}},
         {.allow = {Permission::ReadUnmasked, Permission::Export}}});
  EXPECT_EQ(answered_here(MetadataRequest{.topics = std::nullopt}), MetadataResponse{});
  const auto named = answered_here(MetadataRequest{.topics = std::vector<Asked>{{.name = "open"}}});
  EXPECT_EQ(named.topics.at(0).error_code, denied);
}

}  // namespace
}  // namespace sluice::proxy
