#include <malloc.h>

#include <latch>
#include <set>

#include "proxy/runtime/transport_rig.h"
#include "sluice/proxy/apis/fetch.h"
#include "sluice/proxy/apis/heartbeat.h"
#include "sluice/proxy/apis/produce.h"

namespace sluice::proxy::rig {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using wire::HeartbeatRequest;
using wire::HeartbeatResponse;

/// Hands every request to a function, which it keeps alive for a coroutine's sake.
class OnRequest final : public RequestFilter {
 public:
  using Handle = std::function<Later<RequestResult>(AnyRequest, Context&)>;

  explicit OnRequest(Handle handle) : handle_(std::move(handle)) {}

  Later<RequestResult> on_request(AnyRequest request, Context& context) override {
    return handle_(request, context);
  }

 private:
  Handle handle_;
};

auto on_request(const OnRequest::Handle& handle) {
  return [handle] { return std::make_unique<OnRequest>(handle); };
}

/// Only for Heartbeats of the group "odd".
auto on_odd(const OnRequest::Handle& handle) {
  return on_request([handle](AnyRequest request, Context& context) -> Later<RequestResult> {
    const bool odd = request.api_key() == wire::ApiKey::Heartbeat &&
                     request.as<HeartbeatRequest>().group_id == "odd";
    return odd ? handle(request, context) : context.forward_request();
  });
}

const HeartbeatRequest odd{.group_id = "odd", .generation_id = 7};

/// Defers one request, for the test's thread to decide.
struct Gate {
  OnRequest::Handle handle() {
    return [this](AnyRequest, Context& context) {
      Promise<RequestResult> promise(context.executor());
      Later<RequestResult> later = promise.later();
      reached.set_value(std::move(promise));
      return later;
    };
  }

  Promise<RequestResult> wait() { return reached.get_future().get(); }

  std::promise<Promise<RequestResult>> reached;
};

/// What the filters and the factory of one entry have done.
struct Lives {
  std::mutex mutex;
  std::set<std::thread::id> loops;
  std::set<std::uint64_t> connections;
  std::vector<std::thread::id> made_on;
  std::vector<std::thread::id> closed_on;
  std::atomic<int> filters = 0;
  std::atomic<int> tasks = 0;
};

/// Checks its thread and its connection wherever its code can run.
class Witness final : public HeartbeatRequestFilter, public HeartbeatResponseFilter {
 public:
  Witness(Lives& lives, const FactoryContext& context)
      : lives_(lives), executor_(context.executor), connection_(context.connection.id) {
    check();
    ++lives_.filters;
    const std::scoped_lock lock(lives_.mutex);
    EXPECT_THAT(lives_.closed_on, IsEmpty());
    EXPECT_TRUE(lives_.connections.insert(connection_).second);
    lives_.loops.insert(home_);
  }
  ~Witness() override {
    check();
    --lives_.filters;
  }

  Later<RequestResult> on_heartbeat_request(Request<HeartbeatRequest> /*request*/,
                                            Context& context) override {
    check();
    EXPECT_EQ(context.connection().id, connection_);
    auto first = context.send(HeartbeatRequest{.generation_id = -1});
    auto second =
        context.send(HeartbeatRequest{.generation_id = -2}).then([this](const auto& answer) {
          check();
          return answer->throttle_time_ms;
        });
    const std::int32_t of_second = co_await std::move(second);
    const std::int32_t of_first = (co_await std::move(first))->throttle_time_ms;
    EXPECT_EQ(std::pair(of_first, of_second), std::pair(-1, -2));
    check();
    co_await context.sleep(1ms);
    check();
    co_await context.offload([this] { return post_from_a_worker(); });
    check();
    EXPECT_THAT(std::exchange(posted_, {}), ElementsAre(0, 1, 2));
    co_return context.forward_request();
  }

  Later<ResponseResult> on_heartbeat_response(Response<HeartbeatResponse> response,
                                              Context& context) override {
    check();
    EXPECT_GE(response.body().throttle_time_ms, 0);
    return context.forward_response();
  }

 private:
  void check() const {
    EXPECT_EQ(std::this_thread::get_id(), home_);
    EXPECT_TRUE(executor_->on_thread());
  }

  Done post_from_a_worker() {
    EXPECT_FALSE(executor_->on_thread());
    for (const int number : {0, 1, 2}) {
      executor_->post([this, number] {
        check();
        posted_.push_back(number);
        ++lives_.tasks;
      });
    }
    return {};
  }

  Lives& lives_;
  std::shared_ptr<Executor> executor_;
  std::uint64_t connection_;
  std::thread::id home_ = std::this_thread::get_id();
  std::vector<int> posted_;
};

class WitnessFactory final : public FilterFactory {
 public:
  explicit WitnessFactory(Lives& lives) : lives_(lives) {
    const std::scoped_lock lock(lives_.mutex);
    lives_.made_on.push_back(std::this_thread::get_id());
  }

  static MakeFactory maker(Lives& lives) {
    return [&lives](const FactorySetup&) -> std::unique_ptr<FilterFactory> {
      return std::make_unique<WitnessFactory>(lives);
    };
  }

  std::unique_ptr<Filter> create(const FactoryContext& context) override {
    return std::make_unique<Witness>(lives_, context);
  }

  void close() override {
    EXPECT_EQ(lives_.filters, 0);
    const std::scoped_lock lock(lives_.mutex);
    lives_.closed_on.push_back(std::this_thread::get_id());
  }

 private:
  Lives& lives_;
};

TEST_F(Transport, EachFilterKeepsToOneConnectionAndItsThread) {
  constexpr int connections = 40;
  constexpr int requests = 5;
  Lives lives;
  settings.threads = 4;
  start_with(WitnessFactory::maker(lives));
  std::vector<Client> clients;
  for (int each = 0; each < connections; ++each) {
    const Client& client = clients.emplace_back(port);
    for (int n = 0; n < requests; ++n) client.send(HeartbeatRequest{.generation_id = n});
  }
  for (Client& client : clients) {
    for (int n = 0; n < requests; ++n)
      EXPECT_EQ(client.receive<HeartbeatResponse>().throttle_time_ms, n);
  }
  proxy.reset();

  EXPECT_EQ(lives.connections.size(), connections);
  EXPECT_EQ(lives.loops.size(), settings.threads);
  EXPECT_EQ(lives.tasks, connections * requests * 3);
  ASSERT_EQ(lives.made_on.size(), 1);
  ASSERT_EQ(lives.closed_on.size(), 1);
  EXPECT_FALSE(lives.loops.contains(lives.made_on[0]));
  EXPECT_FALSE(lives.loops.contains(lives.closed_on[0]));
}

TEST_F(Transport, AFactoryClosesAfterItsLastFilterWhileClientsComeAndGo) {
  for (const auto drain_timeout : {0ms, 1ms, 20'000ms}) {
    Lives lives;
    settings.threads = 3;
    settings.limits.drain_timeout = drain_timeout;
    start_with(WitnessFactory::maker(lives));
    std::vector<Client> staying;
    EXPECT_TRUE(staying.emplace_back(port).is_served());
    for (int each = 0; each < 20; ++each) {
      Client(port).send(odd);
      staying.emplace_back(port).send(odd);
    }
    proxy.reset();
    EXPECT_EQ(lives.closed_on.size(), 1);
  }
}

TEST_F(Transport, ADeferralBlocksTheClientsWritesUntilItEnds) {
  constexpr int count = 48;
  Gate gate;
  start(on_odd(gate.handle()));
  Client client(port);
  client.send(odd);
  Promise<RequestResult> held = gate.wait();
  const std::string frame = frame_of(produce(0, std::string(mib, 'x')));
  std::string flood;
  for (int each = 0; each < count; ++each) flood += frame;

  const Bytes rest = client.send_until_blocked(flood);
  EXPECT_GT(rest.size(), flood.size() / 2);
  EXPECT_EQ(broker.heartbeats + broker.produced_partitions, 0);
  EXPECT_TRUE(Client(port).is_served());

  held.set({});
  client.send_bytes(std::string(rest));
  EXPECT_EQ(client.receive<HeartbeatResponse>().throttle_time_ms, 7);
  EXPECT_TRUE(client.is_served());
  EXPECT_EQ(broker.produced_partitions, count);
}

Later<RequestResult> forward_soon(AnyRequest /*request*/, Context& context) {
  co_await context.sleep(2ms);
  co_return context.forward_request();
}

TEST_F(Transport, DeferredWritesReachTheBrokerThoughTheClientHasClosed) {
  start(on_request(forward_soon));
  {
    const Client client(port);
    for (int each = 0; each < 20; ++each) client.send(produce(0, "record"));
  }
  EXPECT_TRUE(eventually([&] { return broker.produced_partitions == 20; }));
}

TEST_F(Transport, DeferredWritesReachTheBrokerThoughAnAnswerCannotBeDelivered) {
  start(on_request(forward_soon));
  {
    const Client client(port);
    std::string frames = frame_of(odd) + frame_of(odd) + frame_of(odd);
    for (int each = 0; each < 20; ++each) frames += frame_of(produce(0, "record"));
    client.send_bytes(frames);
  }
  EXPECT_TRUE(eventually([&] { return broker.produced_partitions == 20; }));
}

TEST_F(Transport, DrainingWaitsForADeferredRequest) {
  Gate gate;
  start(on_odd(gate.handle()));
  Client client(port);
  Client idle(port);
  EXPECT_TRUE(idle.is_served());
  client.send(odd);
  const std::jthread decider([&idle, held = gate.wait()]() mutable {
    EXPECT_TRUE(idle.is_closed());
    held.set({});
  });
  proxy.reset();
  EXPECT_EQ(client.receive<HeartbeatResponse>().throttle_time_ms, 7);
}

struct Failure {
  std::string name;
  OnRequest::Handle handle;
  std::string reason;
};

class FailingFilter : public Transport, public testing::WithParamInterface<Failure> {};

TEST_P(FailingFilter, CostsItsOwnConnectionAndOneLine) {
  if (GetParam().name == "NeverCompletes") settings.limits.filter_timeout = 100ms;
  start(on_odd(GetParam().handle));
  Client bystander(port);
  EXPECT_TRUE(bystander.is_served());
  const Client client(port);
  client.send(odd);
  EXPECT_TRUE(client.is_closed());
  EXPECT_TRUE(bystander.is_served());
  client.hang_up();
  bystander.hang_up();
  proxy.reset();
  EXPECT_THAT(log.lines_with("(front, "),
              ElementsAre(AllOf(HasSubstr("closed: "), HasSubstr(GetParam().reason))));
  EXPECT_EQ(broker.heartbeats, 2);
}

Later<RequestResult> never(AnyRequest /*request*/, Context& context) {
  co_await context.sleep(1h);
  co_return context.forward_request();
}

const std::vector<Failure> failures{
    {"Throws", [](AnyRequest, Context&) -> RequestResult { throw std::runtime_error("no luck"); },
     "no luck"},
    {"ThrowsANumber", [](AnyRequest, Context&) -> RequestResult { throw 7; }, "tested"},
    {"NeverCompletes", never, "tested"},
    {"AbandonsAPromise",
     [](AnyRequest, Context& context) {
       return Promise<RequestResult>(context.executor()).later();
     },
     "abandoned"},
    {"ThrowsOnAWorker",
     [](AnyRequest, Context& context) {
       return context.offload([]() -> RequestResult { throw std::runtime_error("no luck"); });
     },
     "no luck"},
    {"PostsATaskThatThrows",
     [](AnyRequest request, Context& context) {
       context.executor()->post([] { throw std::runtime_error("no luck"); });
       return never(request, context);
     },
     "no luck"},
};

INSTANTIATE_TEST_SUITE_P(, FailingFilter, testing::ValuesIn(failures),
                         [](const auto& each) { return each.param.name; });

TEST_F(Transport, AFactoryThatFailsCostsOneConnection) {
  auto created = std::make_shared<int>();
  start([created]() -> std::unique_ptr<Filter> {
    if (++*created == 2) throw std::runtime_error("no luck");
    return *created == 3 ? nullptr : on_odd(never)();
  });
  Client bystander(port);
  EXPECT_TRUE(bystander.is_served());
  for (int each = 0; each < 2; ++each) {
    const Client client(port);
    client.send(odd);
    EXPECT_TRUE(client.is_closed());
  }
  EXPECT_TRUE(bystander.is_served());
  EXPECT_TRUE(Client(port).is_served());
  bystander.hang_up();
  proxy.reset();
  EXPECT_THAT(log.lines_with("closed: "), ElementsAre(HasSubstr("no luck"), HasSubstr("tested")));
}

TEST_F(Transport, ABlockedLoopIsReportedAndGetsNoNewConnections) {
  std::latch released(1);
  settings.threads = 2;
  settings.limits.filter_timeout = 100ms;
  start(on_odd([&](AnyRequest, Context& context) {
    released.wait();
    return context.forward_request();
  }));
  Client stuck(port);
  stuck.send(odd);
  EXPECT_THAT(log.wait_for("tested"), ElementsAre(HasSubstr("block")));
  std::vector<Client> others;
  for (int each = 0; each < 6; ++each)
    EXPECT_NO_THROW(EXPECT_TRUE(others.emplace_back(port).is_served()));
  released.count_down();
  EXPECT_EQ(stuck.receive<HeartbeatResponse>().throttle_time_ms, 7);
  proxy.reset();
}

TEST(TransportDeathTest, AFilterThatNeverReturnsCannotKeepTheProcess) {
  const auto stop_while_stuck = [] {
    Broker broker;
    std::latch entered(1);
    const auto create = on_odd([&](AnyRequest, Context& context) {
      entered.count_down();
      std::this_thread::sleep_for(patience);
      return context.forward_request();
    });
    const auto proxy =
        start_proxy(broker, {.limits = {.filter_timeout = 1ms, .drain_timeout = 1ms}},
                    [&](const FactorySetup&) { return factory_of(create); });
    const Client client(proxy->addresses().at(0).port);
    client.send(odd);
    entered.wait();
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(stop_while_stuck(), testing::ExitedWithCode(EXIT_FAILURE),
              "a filter is still running");
}

TEST_F(Transport, OffloadedWorkKeepsItsFilterAndMessageAfterTheConnectionEnds) {
  std::latch started(1);
  std::latch released(1);
  std::promise<std::string> seen;
  std::atomic<int> filters = 0;
  settings.limits.filter_timeout = 100ms;
  start([&] {
    ++filters;
    const std::shared_ptr<void> alive(nullptr, [&, home = std::this_thread::get_id()](void*) {
      EXPECT_EQ(std::this_thread::get_id(), home);
      --filters;
    });
    return std::make_unique<OnRequest>([&, alive](AnyRequest request, Context& context) {
      auto later = context.offload([&, &body = request.as<wire::ProduceRequest>()] {
        started.count_down();
        released.wait();
        seen.set_value(std::string(body.topic_data[0].partition_data[0].records.value_or("")));
        return RequestResult();
      });
      // Work that has not begun when the time runs out is skipped.
      started.wait();
      return later;
    });
  });
  const Client client(port);
  client.send(produce(1, "still here"));
  EXPECT_TRUE(client.is_closed());
  EXPECT_EQ(filters, 1);
  released.count_down();
  EXPECT_EQ(seen.get_future().get(), "still here");
  EXPECT_TRUE(eventually([&] { return filters == 0; }));
  proxy.reset();
  EXPECT_EQ(broker.produced_partitions, 0);
}

TEST_F(Transport, APromiseAndAnExecutorOutliveTheProxy) {
  Gate gate;
  std::shared_ptr<Executor> executor;
  settings.limits.drain_timeout = 10ms;
  start([&](const FactoryContext& context) {
    executor = context.executor;
    return on_odd(gate.handle())();
  });
  const Client client(port);
  client.send(odd);
  Promise<RequestResult> held = gate.wait();
  proxy.reset();

  const auto captured = std::make_shared<bool>(false);
  held.set({});
  executor->post([captured] { *captured = true; });
  executor->after(0ms, [captured] { *captured = true; });
  EXPECT_FALSE(executor->on_thread());
  executor.reset();
  EXPECT_TRUE(client.is_closed());
  EXPECT_FALSE(*captured);
  EXPECT_EQ(captured.use_count(), 1);
  EXPECT_EQ(broker.heartbeats, 0);
}

TEST_F(Transport, ALocalAnswerDoesNotOvertake) {
  start(on_odd([](AnyRequest, Context& context) {
    return context.request_result().respond(HeartbeatResponse{.throttle_time_ms = 2});
  }));
  Client client(port);
  client.send_bytes(frame_of(HeartbeatRequest{.generation_id = 1}) + frame_of(odd) +
                    frame_of(HeartbeatRequest{.generation_id = 3}));
  for (const int n : {1, 2, 3}) EXPECT_EQ(client.receive<HeartbeatResponse>().throttle_time_ms, n);
  EXPECT_EQ(broker.heartbeats, 2);
}

TEST_F(Transport, ALastAnswerArrivesThoughTheClientHasSentMore) {
  start(on_odd([](AnyRequest, Context& context) {
    return context.request_result()
        .respond(HeartbeatResponse{.throttle_time_ms = 2})
        .then_close("enough");
  }));
  Client client(port);
  const std::string records(2 * mib, 'x');
  client.call(produce(1, records));
  const std::string more = frame_of(produce(0, std::string(200'000, 'x')));
  client.send_bytes(frame_of(wire::FetchRequest()) + frame_of(odd) + more);
  EXPECT_TRUE(client.receive<wire::FetchResponse>().responses.at(0).partitions.at(0).records ==
              records);
  EXPECT_EQ(client.receive<HeartbeatResponse>().throttle_time_ms, 2);
  EXPECT_TRUE(client.is_closed());
  EXPECT_EQ(broker.produced_partitions, 1);
}

TEST_F(Transport, ARefusedFetchIsAnErrorOnEachPartition) {
  start(on_request([](AnyRequest, Context& context) {
    return context.request_result().error(wire::ErrorCode::CorruptMessage);
  }));
  Client client(port);
  const auto answer = client.call(wire::FetchRequest{
      .topics = {{.topic = "t", .partitions = {{.partition = 3}, {.partition = 5}}}}});
  std::map<int, wire::ErrorCode> errors;
  for (const auto& each : answer.responses.at(0).partitions)
    errors[each.partition_index] = each.error_code;
  EXPECT_THAT(errors, ElementsAre(std::pair(3, wire::ErrorCode::CorruptMessage),
                                  std::pair(5, wire::ErrorCode::CorruptMessage)));
}

/// Triples records on their way in, and again on their way out.
class Tripler final : public ProduceRequestFilter, public FetchResponseFilter {
 public:
  Later<RequestResult> on_produce_request(Request<wire::ProduceRequest> request,
                                          Context& context) override {
    triple(request, request.edit().topic_data.at(0).partition_data.at(0).records);
    return context.forward_request();
  }

  Later<ResponseResult> on_fetch_response(Response<wire::FetchResponse> response,
                                          Context& context) override {
    triple(response, response.edit().responses.at(0).partitions.at(0).records);
    co_await context.sleep(1ms);
    co_return context.forward_response();
  }

 private:
  static void triple(const AnyMessage& message, std::optional<Bytes>& records) {
    const std::string once(records.value_or(""));
    records = message.keep(once + once + once);
  }
};

TEST_F(Transport, RecordsMayGrowPastAMegabyte) {
  start([] { return std::make_unique<Tripler>(); });
  std::string records;
  for (int n = 0; records.size() < 500'000; ++n) records += std::to_string(n);
  std::string grown;
  for (int each = 0; each < 9; ++each) grown += records;
  Client client(port);
  client.call(produce(1, records));
  EXPECT_TRUE(client.call(wire::FetchRequest()).responses.at(0).partitions.at(0).records == grown);
}

std::size_t heap_in_use() {
#if __GLIBC_PREREQ(2, 33)
  return ::mallinfo2().uordblks;
#else
  return static_cast<std::size_t>(::mallinfo().uordblks);
#endif
}

TEST_F(Transport, PartlyRefusedWritesWithNoAnswerLeaveNothingBehind) {
  constexpr int count = 5000;
  const auto state = std::make_shared<int>();
  start(on_request([&](AnyRequest request, Context& context) {
    if (!request.expects_response()) {
      request.edit_as<wire::ProduceRequest>().topic_data[0].partition_data.pop_back();
      request.carry(state);
    }
    return context.forward_request();
  }));
  wire::ProduceRequest request = produce(0, "good");
  request.topic_data[0].partition_data.push_back({.index = 1, .records = "bad"});
  const std::string frame = frame_of(request);
  Client client(port);
  const auto heap_after_a_round = [&] {
    for (int each = 0; each < count; ++each) client.send_bytes(frame);
    EXPECT_TRUE(client.is_served());
    return heap_in_use();
  };
  const std::size_t first = heap_after_a_round();
  heap_after_a_round();
  heap_after_a_round();
  EXPECT_LT(heap_after_a_round(), first + 256 * kib);
  EXPECT_EQ(state.use_count(), 1);
  EXPECT_EQ(broker.produced_partitions, 4 * count);
}

}  // namespace
}  // namespace sluice::proxy::rig
