// Results that come later, and the requests that filters send meanwhile.

#include <latch>
#include <numeric>
#include <random>
#include <thread>

#include "proxy/chain/scripted.h"
#include "sluice/wire/messages/api_versions.h"
#include "sluice/wire/messages/metadata.h"

namespace sluice::proxy::scripted {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

using Deferral = ChainTest;
using TimeLimit = ChainTest;
using Failure = ChainTest;

TEST_F(Deferral, AReadyResultIsActedOnWithoutATripThroughTheEventLoop) {
  add("a", [&](AnyRequest, Context& context) -> Later<RequestResult> {
    context.executor()->post([&] { trace.emplace_back("loop"); });
    co_return context.forward_request();
  });
  add_watcher("b");
  listener.connect().send(beat(1));
  EXPECT_THAT(trace, ElementsAre("b>1", "loop"));
}

TEST_F(Deferral, ReadsArePausedUntilARequestsResultIsReady) {
  add("slow", holding(1));
  auto session = listener.connect();
  session.send(beat(1));
  EXPECT_TRUE(session.paused());
  EXPECT_EQ(session.at_broker(), 0);
  gate.open(session);
  EXPECT_FALSE(session.paused());
  EXPECT_EQ(session.at_broker(), 1);
}

TEST_F(Deferral, ReadsArePausedUntilEveryFilterIsReady) {
  add("out", holding(2));
  add("back", {}, holding(1));
  auto session = listener.connect();
  for (const int number : {1, 2}) session.send(beat(number));
  serve(session);
  gate.open(session);
  EXPECT_TRUE(session.paused());
  gate.open(session);
  EXPECT_FALSE(session.paused());
}

TEST_F(Deferral, RequestsInFlightQueueAtTheFilterInOrder) {
  add_watcher("a");
  add("slow", holding(2));
  add_watcher("c");
  auto session = listener.connect();
  for (const int number : {1, 2, 3}) session.send(beat(number));
  EXPECT_THAT(trace, ElementsAre("a>1", "c>1", "a>2", "a>3"));
  gate.open(session);
  EXPECT_THAT(serve(session), ElementsAre(1, 2, 3));
}

TEST_F(Deferral, ResponsesInFlightQueueAtTheFilterInOrder) {
  add_watcher("a");
  add("slow", {}, holding(1));
  auto session = listener.connect();
  for (const int number : {1, 2}) session.send(beat(number));
  serve(session);
  EXPECT_THAT(trace, ElementsAre("a>1", "a>2"));
  gate.open(session);
  EXPECT_THAT(trace, ElementsAre("a>1", "a>2", "a<1", "a<2"));
  EXPECT_THAT(received(session), ElementsAre(1, 2));
}

TEST_F(Deferral, AMessageThatTheFilterDoesNotWantQueuesToo) {
  add("slow", holding(1));
  auto session = listener.connect();
  session.send(beat(1));
  session.send(wire::ApiVersionsRequest{});
  EXPECT_EQ(session.at_broker(), 0);
  gate.open(session);
  EXPECT_EQ(session.take_request<wire::HeartbeatRequest>().body, beat(1));
  EXPECT_EQ(session.at_broker(), 1);
}

TEST_F(Deferral, ALongQueueOfAcksZeroKeepsItsPlaceAndIsWorkedOff) {
  add("slow", [&](AnyRequest request, Context& context) -> Later<RequestResult> {
    if (request.expects_response()) co_await gate.wait(context);
    co_return context.forward_request();
  });
  auto session = listener.connect();
  session.send(produce(1));
  for (int i = 0; i < 20'000; ++i) session.send(produce(0));
  EXPECT_EQ(session.at_broker(), 0);
  gate.open(session);
  EXPECT_EQ(session.at_broker(), 20'001);
  EXPECT_EQ(session.take_request<wire::ProduceRequest>().body.acks, 1);
}

TEST_F(Deferral, ReadsArePausedTooWhileVeryManyRequestsAreUnanswered) {
  auto session = listener.connect();
  Numbers sent(1000);
  std::iota(sent.begin(), sent.end(), 0);
  for (const int number : sent) session.send(beat(number));
  EXPECT_TRUE(session.paused());
  EXPECT_LT(session.at_broker(), sent.size());
  EXPECT_EQ(serve(session), sent);
  EXPECT_EQ(received(session), sent);
  EXPECT_FALSE(session.paused());
}

TEST_F(Deferral, OffloadedWorkRunsElsewhereAndResumesOnTheConnectionsThread) {
  add("worker", [](AnyRequest request, Context& context) -> Later<RequestResult> {
    const auto here = std::this_thread::get_id();
    EXPECT_NE(co_await context.offload([] { return std::this_thread::get_id(); }), here);
    EXPECT_EQ(std::this_thread::get_id(), here);
    const int doubled = co_await context.offload([&] { return number_of(request) * 2; });
    co_return context.request_result().respond(echo(doubled));
  });
  auto session = listener.connect();
  session.send(beat(21));
  session.settle();
  EXPECT_THAT(received(session), ElementsAre(42));
}

TEST_F(Deferral, SleepingFollowsTheInjectedClock) {
  add("sleeper", [](AnyRequest, Context& context) -> Later<RequestResult> {
    co_await context.sleep(3s);
    co_return context.forward_request();
  });
  auto session = listener.connect();
  session.send(beat(1));
  session.advance(2999ms);
  EXPECT_EQ(session.at_broker(), 0);
  session.advance(1ms);
  EXPECT_EQ(session.at_broker(), 1);
}

TEST_F(Deferral, APromiseMayBeKeptAfterItsConnectionHasEnded) {
  add("slow", holding(1));
  add_watcher("b");
  listener.connect().send(beat(1));
  gate.take().set({});
  EXPECT_THAT(trace, IsEmpty());
}

TEST_F(TimeLimit, ARequestsResultHasTwentySeconds) {
  add("slow", holding(1));
  auto session = listener.connect();
  session.send(beat(1));
  session.advance(19'999ms);
  EXPECT_FALSE(session.closed());
  session.advance(1ms);
  EXPECT_THAT(session.closed(), because("slow"));
  gate.open(session);
  EXPECT_EQ(session.at_broker(), 0);
}

TEST_F(TimeLimit, ItIsConfigurableAndHoldsForResponses) {
  listener = kit::Listener(250ms);
  add("slow", {}, holding(1));
  auto session = listener.connect();
  session.send(beat(1));
  session.advance(1h);
  serve(session);
  session.advance(249ms);
  EXPECT_FALSE(session.closed());
  session.advance(1ms);
  EXPECT_THAT(session.closed(), because("slow", "250"));
}

TEST_F(TimeLimit, EachResultHasItAnewAndTimeInTheQueueDoesNotCount) {
  add("slow", holding(1));
  auto session = listener.connect();
  for (int i = 0; i < 3; ++i) session.send(beat(1));
  for (int i = 0; i < 2; ++i) {
    session.advance(19s);
    gate.open(session);
  }
  session.advance(19s);
  EXPECT_FALSE(session.closed());
  session.advance(1s);
  EXPECT_THAT(session.closed(), because("slow"));
}

TEST_F(TimeLimit, ItEndsWithTheResult) {
  add("slow", holding(1));
  auto session = listener.connect();
  session.send(beat(1));
  gate.open(session);
  session.advance(1h);
  EXPECT_FALSE(session.closed());
}

TEST_F(TimeLimit, OffloadedWorkThatOutlastsItStillHasItsMessage) {
  std::latch started(1);
  std::latch may_go_on(1);
  int seen = 0;
  add("stuck", [&](AnyRequest request, Context& context) -> Later<RequestResult> {
    const auto& body = request.as<wire::HeartbeatRequest>();
    co_await context.offload([&] {
      started.count_down();
      may_go_on.wait();
      return seen = body.generation_id;
    });
    co_return context.forward_request();
  });
  auto session = listener.connect();
  session.send(beat(7));
  started.wait();
  session.advance(20s);
  EXPECT_THAT(session.closed(), because("stuck"));
  may_go_on.count_down();
  session.settle();
  EXPECT_EQ(seen, 7);
  EXPECT_EQ(session.at_broker(), 0);
}

TEST_F(Failure, AThrowClosesThatConnectionOnly) {
  add("fragile", [](AnyRequest request, Context& context) {
    if (number_of(request) == 1) throw std::runtime_error("oops");
    return context.forward_request();
  });
  auto broken = listener.connect();
  auto sound = listener.connect();
  broken.send(beat(1));
  sound.send(beat(2));
  EXPECT_THAT(broken.closed(), because("fragile", "oops"));
  EXPECT_THAT(serve(broken), IsEmpty());
  EXPECT_THAT(serve(sound), ElementsAre(2));
}

TEST_F(Failure, AResponseDoesNotGetPastAFilterThatThrowsAnythingAtAll) {
  add("fragile", {}, [](AnyResponse, Context&) -> ResponseResult { throw Done(); });
  auto session = listener.connect();
  session.send(beat(1));
  serve(session);
  EXPECT_THAT(session.closed(), because("fragile"));
  EXPECT_EQ(session.at_client(), 0);
}

TEST_F(Failure, AFailedPromiseClosesTheConnectionAndItsQueueGoesNowhere) {
  add("slow", holding(1));
  auto session = listener.connect();
  for (const int number : {1, 2}) session.send(beat(number));
  gate.take().fail(std::make_exception_ptr(std::runtime_error("oops")));
  session.settle();
  EXPECT_THAT(session.closed(), because("slow", "oops"));
  EXPECT_EQ(session.at_broker(), 0);
}

TEST_F(Failure, AnAbandonedPromiseClosesTheConnectionAtOnce) {
  add("careless", [](AnyRequest, Context& context) {
    return Promise<RequestResult>(context.executor()).later();
  });
  auto session = listener.connect();
  session.send(beat(1));
  EXPECT_THAT(session.closed(), because("careless", "abandoned"));
}

TEST_F(Failure, OffloadedWorkThatThrowsClosesTheConnection) {
  add("worker", [](AnyRequest, Context& context) {
    return context.offload([]() -> RequestResult { throw std::runtime_error("oops"); });
  });
  auto session = listener.connect();
  session.send(beat(1));
  session.settle();
  EXPECT_THAT(session.closed(), because("worker", "oops"));
}

class OwnRequests : public ChainTest {
 protected:
  /// A filter that, before it forwards heartbeat 1, sends `own` and notes the answer.
  void add_asker(const std::string& name, int own, std::optional<wire::Version> version = {}) {
    add(name, [=, this](AnyRequest request, Context& context) -> Later<RequestResult> {
      if (number_of(request) == 1) {
        const auto got = co_await context.send(beat(own), version);
        trace.push_back(formatted("{} got {}", name, got->throttle_time_ms));
      }
      co_return context.forward_request();
    });
  }

  kit::Session negotiated() {
    auto session = listener.connect();
    session.negotiate();
    return session;
  }

  static void offer(kit::Session& session, wire::ApiKey key, wire::Version last) {
    session.answer(session.take_request<wire::ApiVersionsRequest>(),
                   {.api_keys = {{std::to_underlying(key), 0, last}}});
  }
};

TEST_F(OwnRequests, PassOnlyLaterFiltersAndNeverReachTheClient) {
  add_watcher("a");
  add_asker("b", 100);
  add_watcher("c");
  auto session = negotiated();
  session.send(beat(1));
  EXPECT_THAT(serve(session), ElementsAre(100, 1));
  EXPECT_THAT(trace, ElementsAre("a>1", "c>100", "c<100", "b got 100", "c>1", "c<1", "a<1"));
  EXPECT_THAT(received(session), ElementsAre(1));
}

TEST_F(OwnRequests, SkipTheQueuesOfLaterFiltersInBothDirections) {
  add_asker("a", 100);
  add("slow", holding(3), holding(2));
  auto session = negotiated();
  for (const int number : {2, 3, 4}) session.send(beat(number));
  EXPECT_THAT(serve(session), ElementsAre(2));
  ASSERT_EQ(gate.waiting(), 2);
  session.send(beat(1));
  EXPECT_THAT(serve(session), ElementsAre(100));
  EXPECT_THAT(trace, ElementsAre("a got 100"));
  gate.open(session);
  gate.open(session);
  EXPECT_THAT(serve(session), ElementsAre(3, 4, 1));
}

TEST_F(OwnRequests, MayBeSentForAResponseWhileOthersQueue) {
  add("asker", {}, [](AnyResponse response, Context& context) -> Later<ResponseResult> {
    const auto got = co_await context.send(beat(number_of(response) * 100));
    response.edit_as<wire::HeartbeatResponse>() = *got;
    co_return context.forward_response();
  });
  auto session = negotiated();
  for (const int number : {1, 2}) session.send(beat(number));
  EXPECT_THAT(serve(session), ElementsAre(1, 2, 100, 200));
  EXPECT_THAT(received(session), ElementsAre(100, 200));
}

TEST_F(OwnRequests, TwoInFlightEachReachTheirOwnCaller) {
  add("asker", [&](AnyRequest, Context& context) -> Later<RequestResult> {
    auto first = context.send(beat(100));
    auto second = context.send(beat(200));
    const auto one = co_await std::move(first);
    const auto other = co_await std::move(second);
    trace.push_back(formatted("{} {}", one->throttle_time_ms, other->throttle_time_ms));
    co_return context.forward_request();
  });
  auto session = negotiated();
  session.send(beat(1));
  const auto first = session.take_request<wire::HeartbeatRequest>();
  EXPECT_THAT(serve(session), ElementsAre(200));
  answer(session, first);
  EXPECT_THAT(trace, ElementsAre("100 200"));
  EXPECT_EQ(session.at_client(), 0);
}

TEST_F(OwnRequests, OfTwoFiltersEachReachTheirOwnFilter) {
  add_asker("a", 100);
  add_asker("b", 200);
  auto session = negotiated();
  for (int i = 0; i < 2; ++i) session.send(beat(1));
  EXPECT_THAT(serve(session), testing::UnorderedElementsAre(100, 100, 200, 200, 1, 1));
  EXPECT_THAT(trace,
              testing::UnorderedElementsAre("a got 100", "a got 100", "b got 200", "b got 200"));
}

TEST_F(OwnRequests, MayBeAnsweredByALaterFilter) {
  add_asker("a", 100);
  add("local", [](AnyRequest request, Context& context) {
    return request.is_own() ? context.request_result().respond(echo(5)) : context.forward_request();
  });
  auto session = negotiated();
  session.send(beat(1));
  EXPECT_THAT(trace, ElementsAre("a got 5"));
  EXPECT_THAT(serve(session), ElementsAre(1));
}

TEST_F(OwnRequests, UseTheNegotiatedVersionAndNotTheClients) {
  add_asker("a", 100);
  auto session = listener.connect();
  session.send(wire::ApiVersionsRequest{});
  offer(session, wire::ApiKey::Heartbeat, 2);
  session.send(beat(1), 0);
  EXPECT_EQ(session.take_request<wire::HeartbeatRequest>().header.api_version, 2);
}

TEST_F(OwnRequests, NegotiateUnseenIfTheClientHasNot) {
  add_asker("a", 100);
  auto session = listener.connect();
  session.send(beat(1));
  offer(session, wire::ApiKey::Heartbeat, 99);
  EXPECT_EQ(session.take_request<wire::HeartbeatRequest>().header.api_version,
            wire::HeartbeatRequest::max_version);
  EXPECT_EQ(session.at_client(), 0);
}

TEST_F(OwnRequests, MayNameTheirVersion) {
  add_asker("a", 100, 1);
  auto session = negotiated();
  session.send(beat(1));
  EXPECT_EQ(session.take_request<wire::HeartbeatRequest>().header.api_version, 1);
}

TEST_F(OwnRequests, FailIfTheBrokerLacksTheApi) {
  add_asker("asker", 100);
  auto session = listener.connect();
  session.send(beat(1));
  offer(session, wire::ApiKey::Metadata, 5);
  EXPECT_THAT(session.closed(), because("asker", "Heartbeat"));
}

TEST_F(OwnRequests, AFilterCanReadTheNegotiatedVersions) {
  add("curious", [](AnyRequest, Context& context) -> Later<RequestResult> {
    const auto shared = co_await context.versions(wire::ApiKey::Metadata);
    EXPECT_FALSE(co_await context.versions(wire::ApiKey::Fetch));
    co_return context.request_result().respond(echo(shared->last));
  });
  auto session = listener.connect();
  session.send(beat(1));
  offer(session, wire::ApiKey::Metadata, 5);
  EXPECT_THAT(received(session), ElementsAre(5));
}

TEST_F(OwnRequests, WithAcksZeroGiveAnEmptyResponseOnceSent) {
  add("copier", [](AnyRequest, Context& context) -> Later<RequestResult> {
    const auto got = co_await context.send(produce(0));
    EXPECT_EQ(*got, wire::ProduceResponse());
    co_return context.forward_request();
  });
  auto session = negotiated();
  session.send(beat(1));
  EXPECT_EQ(session.take_request<wire::ProduceRequest>().body.acks, 0);
  EXPECT_THAT(serve(session), ElementsAre(1));
  session.advance(1h);
  EXPECT_FALSE(session.closed());
}

TEST_F(OwnRequests, NoAnswerInTimeClosesTheConnection) {
  add_asker("asker", 100);
  auto session = negotiated();
  session.send(beat(1));
  session.advance(19'999ms);
  EXPECT_FALSE(session.closed());
  session.advance(1ms);
  EXPECT_THAT(session.closed(), because("asker"));
}

TEST_F(OwnRequests, NeedNotHoldUpTheClientsMessages) {
  add("aside", [](AnyRequest, Context& context) {
    std::ignore = context.send(beat(100));
    return context.forward_request();
  });
  auto session = negotiated();
  session.send(beat(1));
  EXPECT_FALSE(session.paused());
  EXPECT_THAT(serve(session), testing::UnorderedElementsAre(100, 1));
  EXPECT_THAT(received(session), ElementsAre(1));
}

class NamesOfTopics : public OwnRequests {
 protected:
  /// A filter that notes the name of `known`, and for heartbeat 2 the error for `unknown`.
  NamesOfTopics() {
    add("namer", [this](AnyRequest request, Context& context) -> Later<RequestResult> {
      if (request.api_key() != wire::ApiKey::Heartbeat) co_return context.forward_request();
      std::vector ids{known};
      if (number_of(request) == 2) ids.push_back(unknown);
      const auto names = co_await context.topic_names(ids);
      for (const auto& [id, topic] : names) {
        trace.push_back(formatted("{}:{}", topic.name, std::to_underlying(topic.error)));
      }
      co_return context.forward_request();
    });
  }

  const wire::Uuid known = wire::Uuid::of("0123456789abcdef");
  const wire::Uuid unknown = wire::Uuid::of("fedcba9876543210");
};

TEST_F(NamesOfTopics, AreAskedOfTheBrokerOnceForAllConnections) {
  auto first = negotiated();
  first.send(beat(2));
  const auto asked = first.take_request<wire::MetadataRequest>();
  EXPECT_EQ(asked.body.topics->size(), 2);
  first.answer(asked, {.topics = {{.name = "orders", .topic_id = known},
                                  {.error_code = wire::ErrorCode::UnknownTopicId,
                                   .name = std::nullopt,
                                   .topic_id = unknown}}});
  auto second = listener.connect();
  second.send(beat(1));
  EXPECT_THAT(trace, ElementsAre("orders:0", ":100", "orders:0"));
  EXPECT_EQ(first.at_client(), 0);
}

TEST_F(NamesOfTopics, AreLearntFromAClientsMetadata) {
  auto session = listener.connect();
  session.send(wire::MetadataRequest{});
  session.answer(session.take_request<wire::MetadataRequest>(),
                 {.topics = {{.name = "orders", .topic_id = known}}});
  session.send(beat(1));
  EXPECT_THAT(trace, ElementsAre("orders:0"));
}

TEST_F(NamesOfTopics, ThatTheBrokerLeavesOutHaveAnError) {
  auto session = negotiated();
  session.send(beat(1));
  session.answer(session.take_request<wire::MetadataRequest>());
  EXPECT_THAT(trace, ElementsAre(":100"));
}

/// Filters that defer, answer and ask at random, and a broker that answers in any order.
class RandomChain : public ChainTest, public testing::WithParamInterface<unsigned> {
 protected:
  std::size_t below(std::size_t limit) { return random() % limit; }

  Later<Done> dawdle(const AnyMessage& message, Context& context) {
    if (below(4) == 0) co_await gate.wait(context);
    if (!message.is_own() && below(5) == 0) {
      const int number = --last_own;
      const auto got = co_await context.send(beat(number));
      EXPECT_EQ(got->throttle_time_ms, number);
    }
    co_return Done();
  }

  void add_random_filter() {
    add(
        "random",
        [this](AnyRequest request, Context& context) -> Later<RequestResult> {
          co_await dawdle(request, context);
          if (below(8) != 0) co_return context.forward_request();
          std::erase(bound_for_broker, number_of(request));
          co_return context.request_result().respond(echo(number_of(request)));
        },
        [this](AnyResponse response, Context& context) -> Later<ResponseResult> {
          co_await dawdle(response, context);
          co_return context.forward_response();
        });
  }

  std::mt19937 random{GetParam()};
  int last_own = 0;
  Numbers bound_for_broker;
};

TEST_P(RandomChain, KeepsRequestOrderAtTheBrokerAndResponseOrderAtTheClient) {
  for (std::size_t count = 1 + below(5); count > 0; --count) add_random_filter();
  auto session = listener.connect();
  session.negotiate();

  Numbers sent;
  Numbers at_broker;
  std::vector<kit::AtBroker<wire::HeartbeatRequest>> unanswered;
  while (sent.size() < 200 || gate.waiting() > 0 || !unanswered.empty()) {
    const std::size_t step = below(5);
    if (step == 0 && sent.size() < 200) {
      sent.push_back(static_cast<int>(sent.size()));
      bound_for_broker.push_back(sent.back());
      session.send(beat(sent.back()));
    } else if (step <= 2 && gate.waiting() > 0) {
      gate.open(session, below(gate.waiting()));
    } else if (step > 2 && !unanswered.empty()) {
      std::swap(unanswered[below(unanswered.size())], unanswered.back());
      answer(session, unanswered.back());
      unanswered.pop_back();
    }
    while (session.at_broker() > 0) {
      const auto& request = unanswered.emplace_back(session.take_request<wire::HeartbeatRequest>());
      if (request.body.generation_id >= 0) at_broker.push_back(request.body.generation_id);
    }
    ASSERT_EQ(session.closed(), std::nullopt);
    ASSERT_TRUE(gate.waiting() == 0 || session.paused());
  }
  EXPECT_EQ(at_broker, bound_for_broker);
  EXPECT_EQ(received(session), sent);
  EXPECT_FALSE(session.paused());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomChain, testing::Range(0U, 20U));

}  // namespace
}  // namespace sluice::proxy::scripted
