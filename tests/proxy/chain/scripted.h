#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "sluice/proxy/test_kit.h"
#include "sluice/wire/messages/heartbeat.h"
#include "sluice/wire/messages/produce.h"

// Filters that a test writes as lambdas. Most tests send heartbeats, each with a number that its
// answer repeats.

namespace sluice::proxy::scripted {

using Numbers = std::vector<int>;
using Trace = std::vector<std::string>;
using OnRequest = std::function<Later<RequestResult>(AnyRequest, Context&)>;
using OnResponse = std::function<Later<ResponseResult>(AnyResponse, Context&)>;

inline wire::HeartbeatRequest beat(int number) { return {.generation_id = number}; }
inline wire::HeartbeatResponse echo(int number) { return {.throttle_time_ms = number}; }

inline int number_of(const AnyRequest& request) {
  return request.as<wire::HeartbeatRequest>().generation_id;
}
inline int number_of(const AnyResponse& response) {
  return response.as<wire::HeartbeatResponse>().throttle_time_ms;
}

inline wire::ProduceRequest produce(std::int16_t acks) {
  return {.acks = acks,
          .topic_data = {{.name = "orders", .partition_data = {{.records = "batch"}}}}};
}

/// A filter that wants all but ApiVersions, in each direction that it has a handler for.
class Script final : public RequestFilter, public ResponseFilter {
 public:
  Script(OnRequest requests, OnResponse responses)
      : requests_(std::move(requests)), responses_(std::move(responses)) {}

  [[nodiscard]] bool wants_request(wire::ApiKey key, wire::Version) const override {
    return requests_ && key != wire::ApiKey::ApiVersions;
  }
  [[nodiscard]] bool wants_response(wire::ApiKey key, wire::Version) const override {
    return responses_ && key != wire::ApiKey::ApiVersions;
  }
  Later<RequestResult> on_request(AnyRequest request, Context& context) override {
    return requests_(request, context);
  }
  Later<ResponseResult> on_response(AnyResponse response, Context& context) override {
    return responses_(response, context);
  }

 private:
  OnRequest requests_;
  OnResponse responses_;
};

/// Keeps filters waiting until the test lets them go.
class Gate {
 public:
  Later<Done> wait(const Context& context) {
    return waiting_.emplace_back(context.executor()).later();
  }

  [[nodiscard]] std::size_t waiting() const { return waiting_.size(); }

  /// The oldest is number 0.
  Promise<Done> take(std::size_t which = 0) {
    Promise<Done> taken = std::move(waiting_.at(which));
    waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(which));
    return taken;
  }

  void open(kit::Session& session, std::size_t which = 0) {
    take(which).set({});
    session.settle();
  }

 private:
  std::deque<Promise<Done>> waiting_;
};

inline void answer(kit::Session& session, const kit::AtBroker<wire::HeartbeatRequest>& request) {
  session.answer(request, echo(request.body.generation_id));
}

/// Answers the heartbeats at the broker's end, in order, until there is none.
inline Numbers serve(kit::Session& session) {
  Numbers served;
  while (session.at_broker() > 0) {
    const auto request = session.take_request<wire::HeartbeatRequest>();
    served.push_back(request.body.generation_id);
    answer(session, request);
  }
  return served;
}

/// Takes the answers at the client's end.
inline Numbers received(kit::Session& session) {
  Numbers numbers;
  while (session.at_client() > 0) {
    numbers.push_back(session.take_response<wire::HeartbeatResponse>().body.throttle_time_ms);
  }
  return numbers;
}

/// Matches `Session::closed`.
template <typename... Words>
auto because(Words... words) {
  return testing::Optional(testing::AllOf(testing::HasSubstr(words)...));
}

class ChainTest : public testing::Test {
 protected:
  void add(const std::string& name, const OnRequest& requests, const OnResponse& responses = {}) {
    listener.add(name, factory_of([=] { return std::make_unique<Script>(requests, responses); }));
  }

  template <typename F>
  void add_class(const std::string& name) {
    listener.add(name, factory_of([this] { return std::make_unique<F>(trace); }));
  }

  /// A filter that notes heartbeats as "name>1", and their answers as "name<1".
  void add_watcher(const std::string& name) {
    add(
        name,
        [this, name](AnyRequest request, Context& context) {
          trace.push_back(formatted("{}>{}", name, number_of(request)));
          return context.forward_request();
        },
        [this, name](AnyResponse response, Context& context) {
          trace.push_back(formatted("{}<{}", name, number_of(response)));
          return context.forward_response();
        });
  }

  /// A handler, for either direction, that holds one number at the gate.
  auto holding(int number) {
    return [this, number]<typename Any>(Any message, Context& context) -> Later<FilterResult<Any>> {
      if (number_of(message) == number) co_await gate.wait(context);
      co_return FilterResult<Any>();
    };
  }

  Trace trace;
  Gate gate;
  kit::Listener listener;
};

}  // namespace sluice::proxy::scripted
