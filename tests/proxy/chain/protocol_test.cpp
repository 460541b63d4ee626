// What the chain does itself: passing bytes, narrowing versions, acks=0 and logins.

#include <cstdlib>

#include "base/core/bytes.h"
#include "proxy/chain/scripted.h"
#include "sluice/proxy/apis/api_versions.h"
#include "sluice/wire/messages/sasl_authenticate.h"
#include "sluice/wire/messages/sasl_handshake.h"

namespace {
thread_local std::size_t allocations = 0;
}

// These count allocations. Each form that pairs with a plain `delete` has to be replaced.
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(std::max<std::size_t>(size, 1));
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace sluice::proxy::scripted {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Range = wire::ApiVersionsResponse::ApiVersion;

using Frames = ChainTest;
using Narrowing = ChainTest;
using AcksZero = ChainTest;

std::string framed(const std::string& content) {
  std::string frame;
  append_big_endian(frame, static_cast<std::int32_t>(content.size()));
  return frame + content;
}

/// A request's frame, with correlation id 7 and a null client id.
std::string request_frame(std::int16_t key, wire::Version version, const std::string& rest) {
  std::string start;
  append_big_endian(start, key);
  append_big_endian(start, version);
  return framed(start + "\0\0\0\7\xff\xff"s + rest);
}

/// Sends the body of a Heartbeat v0 and answers it. Only the correlation ids may change.
void expect_unchanged(kit::Session session, const std::string& request_body,
                      const std::string& response_body) {
  const std::string request = request_frame(12, 0, request_body);
  session.send_frame(request);
  std::string forwarded = session.take_request_frame();
  session.answer_frame(framed(forwarded.substr(8, 4) + response_body));
  EXPECT_EQ(forwarded.replace(8, 4, "\0\0\0\7"s), request);
  EXPECT_EQ(session.take_response_frame(), framed("\0\0\0\7"s + response_body));
}

TEST_F(Frames, ThatNoFilterWantsAreNotDecoded) { expect_unchanged(listener.connect(), "?", "!"); }

TEST_F(Frames, ThatAreReadButNotEditedGoOnByteForByte) {
  add_watcher("a");
  expect_unchanged(listener.connect(), "\0\1g\0\0\0\5\0\0 and more"s, "\0\0 and more"s);
  EXPECT_THAT(trace, ElementsAre("a>5", "a<0"));
}

TEST_F(Frames, KeepUnknownTagsWhenEdited) {
  add("editor", [](AnyRequest request, Context& context) {
    request.edit_as<wire::HeartbeatRequest>().generation_id = 2;
    return context.forward_request();
  });
  const wire::UnknownTags tags{{40, "new"}};
  auto session = listener.connect();
  session.send(wire::HeartbeatRequest{.unknown_tags = tags},
               {.api_version = 4, .unknown_tags = tags});
  const auto request = session.take_request<wire::HeartbeatRequest>();
  EXPECT_EQ(request.body.generation_id, 2);
  EXPECT_EQ(request.body.unknown_tags, tags);
  EXPECT_EQ(request.header.unknown_tags, tags);
}

TEST_F(Frames, ThatAFilterCannotDecodeCloseTheConnection) {
  add_watcher("a");
  auto session = listener.connect();
  session.send_frame(request_frame(12, 0, "?"));
  EXPECT_THAT(session.closed(), because("Heartbeat"));
  EXPECT_EQ(session.at_broker(), 0);
}

TEST_F(Frames, WithNoHeaderOrAnUnknownApiOrVersionCloseTheConnection) {
  for (const std::string& frame :
       {framed(""), framed("\0\x0c\0"s), request_frame(10'000, 0, ""), request_frame(58, 0, ""),
        request_frame(12, 99, ""), request_frame(12, -1, ""), request_frame(0, 3, "")}) {
    auto session = listener.connect();
    session.send_frame(frame);
    EXPECT_TRUE(session.closed()) << testing::PrintToString(frame);
    EXPECT_EQ(session.at_broker(), 0);
  }
}

TEST_F(Frames, ThatAnswerNoRequestCloseTheConnection) {
  for (const std::string& frame : {framed(""), framed("\0\0\x7f\0\0\0"s)}) {
    auto session = listener.connect();
    session.send(beat(1));
    session.answer_frame(frame);
    EXPECT_THAT(session.closed(), because("broker"));
    EXPECT_EQ(session.at_client(), 0);
  }
}

TEST_F(Frames, MayShareACorrelationId) {
  auto session = listener.connect();
  for (const int number : {1, 2})
    session.send(beat(number), {.api_version = 1, .correlation_id = -5});
  const auto first = session.take_request<wire::HeartbeatRequest>();
  serve(session);
  answer(session, first);
  EXPECT_THAT(received(session), ElementsAre(1, 2));
}

TEST_F(Frames, ReadyResultsCostNoAllocation) {
  const auto cost_with = [this](int filters) {
    listener = kit::Listener();
    const auto forward = []<typename Any>(Any, Context&) { return FilterResult<Any>(); };
    for (int i = 0; i < filters; ++i) add("ready", forward, forward);
    auto session = listener.connect();
    const std::size_t before = allocations;
    for (int number = 0; number < 100; ++number) {
      session.send(beat(number));
      serve(session);
    }
    return allocations - before;
  };
  const std::size_t bare = cost_with(0);
  EXPECT_GT(bare, 0);
  EXPECT_EQ(cost_with(8), bare);
}

std::vector<Range> narrowed(kit::Session session, std::vector<Range> offered) {
  session.send(wire::ApiVersionsRequest{});
  session.answer(session.take_request<wire::ApiVersionsRequest>(),
                 {.api_keys = std::move(offered)});
  return session.take_response<wire::ApiVersionsResponse>().body.api_keys;
}

TEST_F(Narrowing, OffersOnlyWhatBothTheProxyAndTheBrokerKnow) {
  EXPECT_THAT(narrowed(listener.connect(), {{3, 1, 5}, {12, 0, 99}, {13, 90, 99}}),
              ElementsAre(Range{3, 1, 5}, Range{12, 0, wire::HeartbeatRequest::max_version}));
}

TEST_F(Narrowing, ProducesMinimumStaysZero) {
  EXPECT_THAT(narrowed(listener.connect(), {{0, 0, 9}}), ElementsAre(Range{0, 0, 9}));
}

TEST_F(Narrowing, VendorKeysAreGoneBeforeFiltersSeeThem) {
  struct Keys : ApiVersionsResponseFilter {
    explicit Keys(Trace& given) : seen(given) {}
    Later<ResponseResult> on_api_versions_response(Response<wire::ApiVersionsResponse> response,
                                                   Context& context) override {
      for (const Range& range : response.body().api_keys)
        seen.push_back(std::to_string(range.api_key));
      return context.forward_response();
    }
    Trace& seen;
  };
  add_class<Keys>("keys");
  EXPECT_THAT(narrowed(listener.connect(), {{12, 0, 1}, {10'000, 0, 1}}),
              ElementsAre(Range{12, 0, 1}));
  EXPECT_THAT(trace, ElementsAre("12"));
}

TEST_F(Narrowing, FeatureLevelsAreKept) {
  auto session = listener.connect();
  session.send(wire::ApiVersionsRequest{});
  const wire::ApiVersionsResponse features{.finalized_features_epoch = 4,
                                           .finalized_features = {{"group.version", 1, 1}}};
  session.answer(session.take_request<wire::ApiVersionsRequest>(), features);
  EXPECT_EQ(session.take_response<wire::ApiVersionsResponse>().body, features);
}

TEST_F(Narrowing, ARequestThatIsTooNewIsRefusedInVersionZeroInItsTurn) {
  auto session = listener.connect();
  session.send(beat(1));
  session.send_frame(request_frame(18, 99, "\0 who knows"s));
  EXPECT_EQ(session.at_client(), 0);
  EXPECT_THAT(serve(session), ElementsAre(1));
  EXPECT_EQ(session.take_response<wire::HeartbeatResponse>().body, echo(1));
  const auto newest = static_cast<char>(wire::ApiVersionsRequest::max_version);
  EXPECT_EQ(session.take_response_frame(), framed("\0\0\0\7\0\x23\0\0\0\1\0\x12\0\0\0"s + newest));
  EXPECT_FALSE(session.closed());
}

TEST_F(Narrowing, TheBrokersRefusalReachesTheClientInVersionZero) {
  auto session = listener.connect();
  session.send(wire::ApiVersionsRequest{}, 4);
  session.answer(session.take_request<wire::ApiVersionsRequest>(),
                 {.error_code = wire::ErrorCode::UnsupportedVersion, .api_keys = {{18, 0, 3}}});
  EXPECT_EQ(session.take_response_frame(), framed("\0\0\0\1\0\x23\0\0\0\1\0\x12\0\0\0\3"s));
}

TEST_F(AcksZero, IsSeenInEveryVersionWhateverIsNull) {
  using Text = std::optional<std::string>;
  using Produce = wire::ProduceRequest;
  for (wire::Version version = Produce::min_version; version <= Produce::max_version; ++version) {
    for (const Text& client_id : {Text(), Text("client")}) {
      for (const Text& transactional_id : {Text(), Text(""), Text(std::string(200, 't'))}) {
        for (const std::int16_t acks : std::vector<std::int16_t>{0, 1, -1}) {
          auto session = listener.connect();
          session.send(
              Produce{.transactional_id = transactional_id, .acks = acks},
              {.api_version = version, .client_id = client_id, .unknown_tags = {{3, "tag"}}});
          session.take_request<Produce>();
          session.send(beat(1));
          serve(session);
          EXPECT_EQ(session.at_client(), acks == 0 ? 1 : 0) << "version " << version;
        }
      }
    }
  }
}

class Login : public ChainTest {
 protected:
  /// A filter that notes who sent each heartbeat.
  Login() {
    add("who", [this](AnyRequest request, Context& context) {
      if (request.api_key() == wire::ApiKey::Heartbeat) {
        trace.push_back(context.principal() ? context.principal()->name : "nobody");
      }
      return context.forward_request();
    });
  }

  kit::Session shake_hands(wire::Version version) {
    auto session = listener.connect({}, Principal{"machine", "certificate"});
    session.send(wire::SaslHandshakeRequest{"PLAIN"}, version);
    session.answer(session.take_request<wire::SaslHandshakeRequest>());
    session.take_response<wire::SaslHandshakeResponse>();
    return session;
  }

  const std::string token = "\0alice\0secret"s;
};

TEST_F(Login, RequestsAreHeldUntilTheBrokerHasAcceptedIt) {
  auto session = shake_hands(1);
  session.send(wire::SaslAuthenticateRequest{token});
  session.send(beat(1));
  const auto login = session.take_request<wire::SaslAuthenticateRequest>();
  EXPECT_EQ(session.at_broker(), 0);
  EXPECT_THAT(trace, IsEmpty());
  session.answer(login);
  EXPECT_THAT(serve(session), ElementsAre(1));
  EXPECT_THAT(trace, ElementsAre("alice"));
}

TEST_F(Login, ARefusalLeavesNoPrincipal) {
  auto session = shake_hands(1);
  session.send(wire::SaslAuthenticateRequest{token});
  session.send(beat(1));
  session.answer(session.take_request<wire::SaslAuthenticateRequest>(),
                 {.error_code = wire::ErrorCode::SaslAuthenticationFailed});
  EXPECT_EQ(session.take_response<wire::SaslAuthenticateResponse>().body.error_code,
            wire::ErrorCode::SaslAuthenticationFailed);
  EXPECT_THAT(trace, testing::Each("nobody"));
}

TEST_F(Login, ABareTokenAfterHandshakeZeroIsNotTakenForARequest) {
  auto session = shake_hands(0);
  session.send_frame(framed(token));
  const auto login = session.take_request<wire::SaslAuthenticateRequest>();
  EXPECT_EQ(login.body.auth_bytes, token);
  session.answer(login);
  EXPECT_EQ(session.take_response_frame(), framed(""));
  session.send(beat(1));
  EXPECT_THAT(trace, ElementsAre("alice"));
}

TEST_F(Login, ARenewalWaitsForEarlierAnswersAsTheirFiltersMayNeedTheBroker) {
  add("asker", {}, [](AnyResponse response, Context& context) -> Later<ResponseResult> {
    if (response.api_key() == wire::ApiKey::Heartbeat) co_await context.send(beat(100), 0);
    co_return context.forward_response();
  });
  auto session = listener.connect();
  session.send(beat(1));
  session.send(wire::SaslHandshakeRequest{"PLAIN"});
  ASSERT_EQ(session.at_broker(), 1);
  for (int i = 0; i < 2; ++i) answer(session, session.take_request<wire::HeartbeatRequest>());
  EXPECT_THAT(received(session), ElementsAre(1));
  EXPECT_EQ(session.take_request<wire::SaslHandshakeRequest>().body.mechanism, "PLAIN");
}

TEST_F(Login, AFiltersOwnRequestWaitsForItsEndWithItsRecords) {
  add("auditor", [](AnyRequest, Context& context) -> Later<RequestResult> {
    std::string records = "first";
    wire::ProduceRequest note = produce(0);
    note.topic_data[0].partition_data[0].records = records;
    co_await context.send(note, 9);
    records.replace(0, records.size(), "later");
    co_return context.forward_request();
  });
  auto session = listener.connect();
  session.send(wire::SaslHandshakeRequest{"PLAIN"});
  session.take_request<wire::ProduceRequest>();
  session.answer(session.take_request<wire::SaslHandshakeRequest>());
  session.send(wire::SaslAuthenticateRequest{token});
  const auto login = session.take_request<wire::SaslAuthenticateRequest>();
  EXPECT_EQ(session.at_broker(), 0);
  session.answer(login);
  const auto note = session.take_request<wire::ProduceRequest>();
  EXPECT_EQ(note.body.topic_data[0].partition_data[0].records, "first");
}

TEST_F(Login, ThePrincipalLastsAsLongAsTheFilter) {
  const std::string name(100, 'n');
  listener.add(
      "farewell", factory_of([this] {
        return std::make_unique<Script>(
            [this, kept = std::shared_ptr<Context>()](AnyRequest, Context& context) mutable {
              if (!kept)
                kept.reset(&context,
                           [this](Context* its) { trace.push_back(its->principal()->name); });
              return context.forward_request();
            },
            nullptr);
      }));
  {
    auto session = shake_hands(1);
    session.send(wire::SaslAuthenticateRequest{"\0"s + name + "\0secret"s});
    session.answer(session.take_request<wire::SaslAuthenticateRequest>());
  }
  EXPECT_THAT(trace, ElementsAre(name));
}

}  // namespace
}  // namespace sluice::proxy::scripted
