// What a filter is handed, and what becomes of each result.

#include <thread>

#include "proxy/chain/scripted.h"
#include "sluice/proxy/apis/heartbeat.h"
#include "sluice/proxy/apis/metadata.h"
#include "sluice/proxy/apis/produce.h"
#include "support/expect.h"

namespace sluice::proxy::scripted {
namespace {

using test::must;
using test::refusal;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Interfaces = ChainTest;
using Pipelining = ChainTest;
using Results = ChainTest;
using CarriedState = ChainTest;
using Factories = ChainTest;
using Surroundings = ChainTest;

struct Tracing {
  explicit Tracing(Trace& given) : trace(given) {}

  template <typename Any>
  FilterResult<Any> note(const std::string& what) {
    trace.push_back(what);
    return {};
  }

  Trace& trace;
};

struct Beats : Tracing, HeartbeatRequestFilter {
  using Tracing::Tracing;
  Later<RequestResult> on_heartbeat_request(Request<wire::HeartbeatRequest> request,
                                            Context&) override {
    return note<AnyRequest>(
        formatted("beat {} v{}", request.body().generation_id, request.version()));
  }
};

struct NewBeats : Beats {
  using Beats::Beats;
  [[nodiscard]] bool wants_heartbeat_request(wire::Version version) const override {
    return version >= 3;
  }
};

struct Several : Beats, MetadataRequestFilter, MetadataResponseFilter {
  using Beats::Beats;
  Later<RequestResult> on_metadata_request(Request<wire::MetadataRequest>, Context&) override {
    return note<AnyRequest>("metadata");
  }
  Later<ResponseResult> on_metadata_response(Response<wire::MetadataResponse> response,
                                             Context&) override {
    return note<AnyResponse>("cluster " + response.body().cluster_id.value_or(""));
  }
};

struct BeatsAndAllResponses : Beats, ResponseFilter {
  using Beats::Beats;
  Later<ResponseResult> on_response(AnyResponse response, Context&) override {
    return note<AnyResponse>(formatted("any {}", wire::name_of(response.api_key())));
  }
};

struct BothForRequests : Beats, RequestFilter {
  using Beats::Beats;
  Later<RequestResult> on_request(AnyRequest, Context&) override { return note<AnyRequest>("any"); }
};

struct BothForResponses : BeatsAndAllResponses, HeartbeatResponseFilter {
  using BeatsAndAllResponses::BeatsAndAllResponses;
  Later<ResponseResult> on_heartbeat_response(Response<wire::HeartbeatResponse>,
                                              Context&) override {
    return note<AnyResponse>("echo");
  }
};

struct Neither : Tracing, Filter {
  using Tracing::Tracing;
};

void beat_and_metadata(kit::Session session) {
  session.send(beat(1), 2);
  serve(session);
  session.send(wire::MetadataRequest{});
  session.answer(session.take_request<wire::MetadataRequest>(), {.cluster_id = "c"});
  EXPECT_EQ(session.at_client(), 2);
}

TEST_F(Interfaces, ASpecificOneGetsOnlyItsMessage) {
  add_class<Beats>("beats");
  beat_and_metadata(listener.connect());
  EXPECT_THAT(trace, ElementsAre("beat 1 v2"));
}

TEST_F(Interfaces, AFilterInheritsSeveral) {
  add_class<Several>("several");
  beat_and_metadata(listener.connect());
  EXPECT_THAT(trace, ElementsAre("beat 1 v2", "metadata", "cluster c"));
}

TEST_F(Interfaces, CatchAllsGetEveryMessage) {
  const auto note = [&]<typename Any>(Any message, Context&) {
    trace.emplace_back(wire::name_of(message.api_key()));
    return FilterResult<Any>();
  };
  add("all", note, note);
  beat_and_metadata(listener.connect());
  EXPECT_THAT(trace, ElementsAre("Heartbeat", "Heartbeat", "Metadata", "Metadata"));
}

TEST_F(Interfaces, TheTwoDirectionsMayDiffer) {
  add_class<BeatsAndAllResponses>("mixed");
  beat_and_metadata(listener.connect());
  EXPECT_THAT(trace, ElementsAre("beat 1 v2", "any Heartbeat", "any Metadata"));
}

TEST_F(Interfaces, BothKindsForRequestsAreRefused) {
  add_class<BothForRequests>("greedy");
  EXPECT_THAT(listener.connect().closed(), because("greedy", "catch-all"));
}

TEST_F(Interfaces, BothKindsForResponsesAreRefused) {
  add_class<BothForResponses>("greedy");
  EXPECT_THAT(listener.connect().closed(), because("greedy", "catch-all"));
}

TEST_F(Interfaces, AFilterWithNoneIsRefused) {
  add_class<Neither>("idle");
  EXPECT_THAT(listener.connect().closed(), because("idle", "interface"));
}

TEST_F(Interfaces, AVersionThatIsNotWantedPassesBy) {
  add_class<NewBeats>("new");
  auto session = listener.connect();
  session.send(beat(1), 2);
  session.send(beat(2), 3);
  EXPECT_THAT(serve(session), ElementsAre(1, 2));
  EXPECT_THAT(trace, ElementsAre("beat 2 v3"));
}

TEST_F(Interfaces, AskingForAnotherMessageClosesTheConnection) {
  add_watcher("confused");
  auto session = listener.connect();
  session.send(wire::MetadataRequest{});
  EXPECT_THAT(session.closed(), because("confused", "Heartbeat"));
  EXPECT_EQ(session.at_broker(), 0);
}

TEST_F(Pipelining, RequestsPassFromFirstToLastAndResponsesBack) {
  add_watcher("a");
  add_watcher("b");
  auto session = listener.connect();
  session.send(beat(1));
  serve(session);
  EXPECT_THAT(trace, ElementsAre("a>1", "b>1", "b<1", "a<1"));
}

TEST_F(Pipelining, AFilterSeesSeveralRequestsBeforeAnyResponse) {
  add_watcher("a");
  auto session = listener.connect();
  for (const int number : {1, 2, 3}) session.send(beat(number));
  EXPECT_FALSE(session.paused());
  serve(session);
  EXPECT_THAT(trace, ElementsAre("a>1", "a>2", "a>3", "a<1", "a<2", "a<3"));
}

TEST_F(Pipelining, AFilterSeesResponsesOutOfOrderButTheClientDoesNot) {
  add_watcher("a");
  auto session = listener.connect();
  for (const int number : {1, 2}) session.send(beat(number));
  const auto first = session.take_request<wire::HeartbeatRequest>();
  serve(session);
  EXPECT_EQ(session.at_client(), 0);
  answer(session, first);
  EXPECT_THAT(trace, ElementsAre("a>1", "a>2", "a<2", "a<1"));
  EXPECT_THAT(received(session), ElementsAre(1, 2));
}

TEST_F(Pipelining, AFilterSeesOnlyItsOwnConnection) {
  listener.add(
      "counting", factory_of([this] {
        return std::make_unique<Script>(
            [this, seen = 0](AnyRequest, Context& context) mutable {
              trace.push_back(formatted("connection {} saw {}", context.connection().id, ++seen));
              return context.forward_request();
            },
            nullptr);
      }));
  auto first = listener.connect();
  auto second = listener.connect();
  first.send(wire::MetadataRequest{});
  second.send(produce(1));
  first.send(wire::MetadataRequest{});
  EXPECT_THAT(trace, ElementsAre("connection 1 saw 1", "connection 2 saw 1", "connection 1 saw 2"));
}

TEST_F(Results, TheBuildersForwardWithEdits) {
  add(
      "editor",
      [](AnyRequest request, Context& context) {
        request.edit_as<wire::HeartbeatRequest>().generation_id += 10;
        request.edit_header().client_id = "edited";
        return context.request_result().forward();
      },
      [](AnyResponse response, Context& context) {
        response.edit_as<wire::HeartbeatResponse>().throttle_time_ms += 100;
        response.edit_header().unknown_tags.push_back({9, "tag"});
        return context.response_result().forward();
      });
  add_watcher("b");
  auto session = listener.connect();
  session.send(beat(1));
  const auto request = session.take_request<wire::HeartbeatRequest>();
  EXPECT_EQ(request.header.client_id, "edited");
  answer(session, request);
  const auto response = session.take_response<wire::HeartbeatResponse>();
  EXPECT_EQ(response.body, echo(111));
  EXPECT_THAT(response.header.unknown_tags, ElementsAre(wire::UnknownTag{9, "tag"}));
  EXPECT_THAT(trace, ElementsAre("b>11", "b<11"));
}

TEST_F(Results, EditsToWhatIdentifiesAMessageAreIgnored) {
  add(
      "editor",
      [](AnyRequest request, Context& context) {
        request.edit_header() = {.api_key = wire::ApiKey::Fetch, .correlation_id = 99};
        return context.forward_request();
      },
      [](AnyResponse response, Context& context) {
        response.edit_header().correlation_id = 98;
        return context.forward_response();
      });
  auto session = listener.connect();
  const auto id = session.send(beat(1), 4);
  const auto request = session.take_request<wire::HeartbeatRequest>();
  EXPECT_EQ(request.header.api_version, 4);
  answer(session, request);
  EXPECT_EQ(session.take_response<wire::HeartbeatResponse>().header.correlation_id, id);
}

TEST_F(Results, RecordsMayBeReplacedByLargerOnesThatAreKept) {
  const std::string large(3 << 20, 'x');
  add("grower", [&](AnyRequest request, Context& context) {
    request.edit_as<wire::ProduceRequest>().topic_data[0].partition_data[0].records =
        request.keep(large);
    return context.forward_request();
  });
  auto session = listener.connect();
  session.send(produce(1));
  const auto request = session.take_request<wire::ProduceRequest>();
  EXPECT_TRUE(request.body.topic_data[0].partition_data[0].records == large);
}

Later<RequestResult> answer_two(AnyRequest request, Context& context) {
  return number_of(request) == 2 ? context.request_result().respond(echo(2))
                                 : context.forward_request();
}

TEST_F(Results, AShortCircuitPassesOnlyTheFiltersNearerTheClient) {
  add_watcher("a");
  add("local", answer_two, holding(2));
  add_watcher("c");
  auto session = listener.connect();
  const auto id = session.send(beat(2));
  EXPECT_EQ(session.at_broker(), 0);
  EXPECT_EQ(session.take_response<wire::HeartbeatResponse>().header.correlation_id, id);
  EXPECT_THAT(trace, ElementsAre("a>2", "a<2"));
}

TEST_F(Results, AShortCircuitDoesNotOvertakeTheBrokersAnswer) {
  add("local", answer_two);
  auto session = listener.connect();
  for (const int number : {1, 2, 3}) session.send(beat(number));
  EXPECT_EQ(session.at_client(), 0);
  EXPECT_THAT(serve(session), ElementsAre(1, 3));
  EXPECT_THAT(received(session), ElementsAre(1, 2, 3));
}

TEST_F(Results, AShortCircuitOfAnotherApiClosesTheConnection) {
  add("confused", [](AnyRequest, Context& context) {
    return context.request_result().respond(wire::MetadataResponse{});
  });
  auto session = listener.connect();
  session.send(beat(1));
  EXPECT_THAT(session.closed(), because("confused", "wrong kind"));
  EXPECT_EQ(session.at_client(), 0);
}

Later<RequestResult> refuse(AnyRequest, Context& context) {
  return context.request_result().error(wire::ErrorCode::InvalidRecord, "not today");
}

TEST_F(Results, AnErrorAnswersEachThingThatTheRequestNames) {
  add("refuser", refuse);
  auto session = listener.connect();
  session.send(produce(1), 9);
  const auto topic = session.take_response<wire::ProduceResponse>().body.responses.at(0);
  EXPECT_EQ(topic.name, "orders");
  EXPECT_EQ(topic.partition_responses.at(0).error_code, wire::ErrorCode::InvalidRecord);
  EXPECT_EQ(topic.partition_responses.at(0).error_message, "not today");
  EXPECT_EQ(session.at_broker(), 0);
}

TEST_F(Results, ClosingOnARequestSendsItNowhere) {
  add("closer",
      [](AnyRequest, Context& context) { return context.request_result().close("enough"); });
  auto session = listener.connect();
  session.send(beat(1));
  EXPECT_THAT(session.closed(), because("closer", "enough"));
  EXPECT_EQ(session.at_broker(), 0);
}

TEST_F(Results, ClosingOnAResponseSendsItNowhere) {
  add("closer", {},
      [](AnyResponse, Context& context) { return context.response_result().close("enough"); });
  auto session = listener.connect();
  session.send(beat(1));
  serve(session);
  EXPECT_THAT(session.closed(), because("closer", "enough"));
  EXPECT_EQ(session.at_client(), 0);
}

TEST_F(Results, ARequestIsForwardedBeforeClosingAndNoLaterOneIs) {
  add("closer",
      [](AnyRequest, Context& context) { return context.forward_request().then_close("enough"); });
  auto session = listener.connect();
  for (const int number : {1, 2}) session.send(beat(number));
  EXPECT_THAT(serve(session), ElementsAre(1));
  EXPECT_THAT(session.closed(), because("enough"));
}

TEST_F(Results, AResponseIsForwardedBeforeClosing) {
  add("closer", {}, [](AnyResponse, Context& context) {
    return context.forward_response().then_close("enough");
  });
  auto session = listener.connect();
  session.send(beat(1));
  serve(session);
  EXPECT_THAT(received(session), ElementsAre(1));
  EXPECT_THAT(session.closed(), because("enough"));
}

TEST_F(Results, AShortCircuitWaitsForItsTurnBeforeClosing) {
  add("closer", [](AnyRequest request, Context& context) {
    if (number_of(request) != 2) return context.forward_request();
    return context.request_result().respond(echo(2)).then_close("enough");
  });
  auto session = listener.connect();
  for (const int number : {1, 2, 3}) session.send(beat(number));
  EXPECT_FALSE(session.closed());
  EXPECT_THAT(serve(session), ElementsAre(1));
  EXPECT_THAT(received(session), ElementsAre(1, 2));
  EXPECT_THAT(session.closed(), because("enough"));
}

Later<RequestResult> drop(AnyRequest, Context& context) { return context.request_result().drop(); }

TEST_F(Results, AcksZeroMayBeDropped) {
  add("dropper", drop);
  auto session = listener.connect();
  session.send(produce(0));
  EXPECT_EQ(session.at_broker(), 0);
  EXPECT_FALSE(session.closed());
}

TEST_F(Results, RejectingAcksZeroClosesTheConnectionOnceEarlierRequestsHaveGone) {
  constexpr auto code = wire::ErrorCode::PolicyViolation;
  bool whole = false;
  add("judge", [&](AnyRequest request, Context& context) {
    if (request.expects_response()) return context.forward_request();
    if (whole) return context.request_result().error(code);
    return context.request_result().respond(
        wire::ProduceResponse{.responses = {{.partition_responses = {{.error_code = code}}}}});
  });
  add("slow", holding(1));
  for (const bool by_error : {false, true}) {
    whole = by_error;
    auto session = listener.connect();
    session.send(beat(1));
    session.send(produce(0));
    session.send(beat(2));
    EXPECT_FALSE(session.closed());
    gate.open(session);
    EXPECT_THAT(session.closed(), because("judge", "acks=0"));
    EXPECT_EQ(session.at_broker(), 1);
    EXPECT_EQ(session.take_request<wire::HeartbeatRequest>().body.generation_id, 1);
  }
}

TEST_F(Results, AcksZeroMayBeAnsweredAsAccepted) {
  add("sink", [](AnyRequest, Context& context) {
    return context.request_result().respond(
        wire::ProduceResponse{.responses = {{.partition_responses = {{}}}}});
  });
  auto session = listener.connect();
  session.send(produce(0));
  EXPECT_EQ(session.at_broker() + session.at_client(), 0);
  EXPECT_FALSE(session.closed());
}

TEST_F(Results, DroppingARequestThatExpectsAnAnswerClosesTheConnection) {
  add("dropper", drop);
  auto session = listener.connect();
  session.send(produce(1));
  EXPECT_THAT(session.closed(), because("dropper", "dropped"));
  EXPECT_EQ(session.at_broker(), 0);
}

TEST_F(Results, DroppingAResponseClosesTheConnection) {
  add("dropper", {},
      [](AnyResponse, Context& context) { return context.response_result().drop(); });
  auto session = listener.connect();
  session.send(beat(1));
  serve(session);
  EXPECT_THAT(session.closed(), because("dropper", "dropped"));
  EXPECT_EQ(session.at_client(), 0);
}

TEST_F(Results, EditingAcksToOrFromZeroClosesTheConnection) {
  add("flipper", [](AnyRequest request, Context& context) {
    request.edit_as<wire::ProduceRequest>().acks = request.expects_response() ? 0 : 1;
    return context.forward_request();
  });
  for (const std::int16_t acks : std::vector<std::int16_t>{0, 1}) {
    auto session = listener.connect();
    session.send(produce(acks));
    EXPECT_THAT(session.closed(), because("whether a Produce is to be answered"));
    EXPECT_EQ(session.at_broker(), 0);
  }
}

TEST_F(CarriedState, ReachesOnlyItsOwnFilterAndResponse) {
  for (const std::string name : {"a", "b"}) {
    add(
        name,
        [name](AnyRequest request, Context& context) {
          if (number_of(request) != 3) request.carry(formatted("{}{}", name, number_of(request)));
          return context.forward_request();
        },
        [this](AnyResponse response, Context& context) {
          const auto* state = response.carried<std::string>();
          trace.push_back(state ? *state : "none");
          EXPECT_EQ(response.carried<int>(), nullptr);
          return context.forward_response();
        });
  }
  auto session = listener.connect();
  for (const int number : {1, 2, 3}) session.send(beat(number));
  const auto first = session.take_request<wire::HeartbeatRequest>();
  serve(session);
  answer(session, first);
  EXPECT_THAT(trace, ElementsAre("b2", "a2", "none", "none", "b1", "a1"));
}

TEST_F(CarriedState, IsKeptUntilTheResponseAndNotAtAllForAcksZero) {
  const auto state = std::make_shared<int>();
  add("carrier", [&](AnyRequest request, Context& context) {
    request.carry(state);
    return context.forward_request();
  });
  auto session = listener.connect();
  session.send(produce(1));
  const auto request = session.take_request<wire::ProduceRequest>();
  for (int i = 0; i < 10; ++i) session.send(produce(0));
  EXPECT_EQ(state.use_count(), 2);
  session.answer(request);
  EXPECT_EQ(state.use_count(), 1);
}

class Life final : public FilterFactory, Tracing {
 public:
  using Tracing::Tracing;

  std::unique_ptr<Filter> create(const FactoryContext& context) override {
    struct Mortal : Beats {
      using Beats::Beats;
      ~Mortal() override { trace.emplace_back("destroy"); }
    };
    trace.push_back(formatted("create {}", context.connection.id));
    return std::make_unique<Mortal>(trace);
  }
  void close() override { trace.emplace_back("close"); }
};

TEST_F(Factories, OneIsMadeOnceCreatesAFilterPerConnectionAndIsClosedOnce) {
  Registry registry;
  registry.add("life", [&](const FactorySetup& setup) {
    trace.push_back("make " + must(setup.settings.need("topics"))->children.at(1).scalar);
    return std::make_unique<Life>(trace);
  });
  {
    kit::Listener brief;
    must(brief.add(registry, "life", kit::map({{"topics", kit::list({"a", "b"})}})));
    const auto first = brief.connect();
    const auto second = brief.connect();
  }
  EXPECT_THAT(trace, ElementsAre("make b", "create 1", "create 2", "destroy", "destroy", "close"));
}

TEST_F(Factories, BadSettingsAreRefusedBeforeAnyConnection) {
  const auto strict = [&](const FactorySetup& setup) -> Result<std::unique_ptr<FilterFactory>> {
    SLUICE_TRY(setup.settings.expect_keys({"limit"}));
    return std::make_unique<Life>(trace);
  };
  EXPECT_THAT(refusal(listener.add("strict", strict, kit::map({{"limits", 0}}))),
              HasSubstr("did you mean limit?"));
  EXPECT_THAT(trace, IsEmpty());
}

TEST_F(Factories, ThrowingOrMakingNothingIsARefusal) {
  using Made = std::unique_ptr<FilterFactory>;
  EXPECT_THAT(refusal(listener.add(
                  "a", [](const FactorySetup&) -> Made { throw std::runtime_error("oops"); })),
              HasSubstr("oops"));
  EXPECT_FALSE(listener.add("b", [](const FactorySetup&) { return Made(); }));
}

TEST_F(Factories, ATypeIsRegisteredOnlyOnce) {
  Registry registry;
  const auto make = [&](const FactorySetup&) { return std::make_unique<Life>(trace); };
  registry.add("life", make);
  EXPECT_ANY_THROW(registry.add("life", make));
  EXPECT_THAT(refusal(listener.add(registry, "death")), HasSubstr("death"));
}

TEST_F(Factories, FailingToCreateAFilterClosesThatConnectionOnly) {
  listener.add("picky",
               factory_of([this](const FactoryContext& context) -> std::unique_ptr<Filter> {
                 if (context.connection.id == 1) throw std::runtime_error("oops");
                 return context.connection.id == 2 ? nullptr : std::make_unique<Beats>(trace);
               }));
  EXPECT_THAT(listener.connect().closed(), because("picky", "oops"));
  EXPECT_THAT(listener.connect().closed(), because("picky"));
  EXPECT_FALSE(listener.connect().closed());
}

TEST_F(Factories, ACounterIsSharedByAllConnections) {
  must(listener.add("counting", [this](const FactorySetup& setup) {
    return factory_of([this, &created = setup.counter("created")] {
      ++created;
      return std::make_unique<Beats>(trace);
    });
  }));
  const auto first = listener.connect();
  const auto second = listener.connect();
  EXPECT_EQ(listener.counter("counting", "created"), 2);
}

TEST_F(Factories, TheirExecutorBringsOtherThreadsToTheConnections) {
  std::shared_ptr<Executor> executor;
  listener.add("beats", factory_of([&](const FactoryContext& context) {
                 executor = context.executor;
                 return std::make_unique<Beats>(trace);
               }));
  const auto note = [&] { trace.emplace_back(executor->on_thread() ? "here" : "elsewhere"); };
  auto session = listener.connect();
  std::thread([&] {
    note();
    executor->post(note);
  }).join();
  session.settle();
  EXPECT_THAT(trace, ElementsAre("elsewhere", "here"));

  executor->post([] { throw std::runtime_error("oops"); });
  executor->post(note);
  session.settle();
  EXPECT_THAT(session.closed(), because("oops"));
  EXPECT_EQ(trace.size(), 2);
}

TEST_F(Surroundings, AFilterKnowsThePrincipalAndTlsDetailsAndItsLogLinesNameIt) {
  add("greeter", [](AnyRequest, Context& context) {
    context.log(LogLevel::Warning, formatted("{} came to {}", context.principal()->name,
                                             context.connection().tls->server_name));
    return context.forward_request();
  });
  auto session = listener.connect({.tls = TlsDetails{.server_name = "b1.localhost"}},
                                  Principal{"alice", "certificate"});
  session.send(beat(1));
  ASSERT_EQ(session.log().size(), 1);
  EXPECT_EQ(session.log()[0].level, LogLevel::Warning);
  EXPECT_THAT(session.log()[0].text, HasSubstr("greeter"));
  EXPECT_THAT(session.log()[0].text, HasSubstr("alice came to b1.localhost"));
}

}  // namespace
}  // namespace sluice::proxy::scripted
