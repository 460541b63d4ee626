#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sluice/proxy/plugin.h"

// Runs filters in the proxy's own chain, with the test as both the client and the broker. It needs
// no sockets and no test framework. A call that cannot be carried out throws, and says why.

namespace sluice::proxy::kit {

/// Text, a number, or what `map` or `list` gives.
struct Value {
  Value(std::string text);
  Value(const char* text) : Value(std::string(text)) {}
  Value(int number) : Value(std::to_string(number)) {}
  Value(Setting given) : setting(std::move(given)) {}

  Setting setting;
};

/// `map({{"limit", 3}, {"topics", list({"orders", "refunds"})}})`
Setting map(std::initializer_list<std::pair<std::string, Value>> values = {});
Setting list(std::initializer_list<Value> items);

/// What the SLUICE_PLUGIN that is linked into this program registers.
inline Registry linked_plugin() {
  Registry registry;
  sluice_plugin_register(registry);
  return registry;
}

/// A message as it left the chain.
template <wire::Message M, typename Header>
struct Arrival {
  Header header;
  M body;
  /// With its size. Any `records` in `body` point into it.
  std::shared_ptr<const std::string> frame;
};

template <wire::Message M>
using AtBroker = Arrival<M, wire::RequestHeader>;

template <wire::Message M>
using AtClient = Arrival<M, wire::ResponseHeader>;

struct LogLine {
  LogLevel level = LogLevel::Info;
  std::string text;
};

/// One connection. The thread that makes it is the connection's thread, and destroying it ends the
/// connection. Each call that hands the chain something also runs the tasks that are then due.
class Session {
 public:
  Session(Session&& other) noexcept;
  ~Session();

  // The client's end.

  /// Sends a request as the client, and returns its correlation id, which counts from 1. While
  /// reads are paused, the request counts as one that was already in flight.
  template <wire::Message M>
  std::int32_t send(const M& request, wire::Version version = M::max_version) {
    const std::int32_t id = next_correlation_id();
    send(request, {.api_version = version, .correlation_id = id, .client_id = "test"});
    return id;
  }

  /// Sends a request with the given header, whose `api_key` is filled in.
  template <wire::Message M>
  void send(const M& request, wire::RequestHeader header) {
    header.api_key = M::api_key;
    send_frame(encode(header, &request));
  }

  /// The oldest response that has reached the client, which has to be an `M`.
  template <wire::Message M>
  AtClient<M> take_response() {
    AtClient<M> taken{.frame = std::make_shared<const std::string>(take_response_frame())};
    decode(*taken.frame, M::api_key, taken.header, &taken.body);
    return taken;
  }

  /// How many responses wait to be taken.
  [[nodiscard]] std::size_t at_client() const;

  // The broker's end.

  /// The oldest request that has reached the broker, which has to be an `M`.
  template <wire::Message M>
  AtBroker<M> take_request() {
    AtBroker<M> taken{.frame = std::make_shared<const std::string>(take_request_frame())};
    decode(*taken.frame, M::api_key, taken.header, &taken.body);
    return taken;
  }

  /// Answers a request as the broker. Requests may be answered in any order.
  template <wire::Message M>
  void answer(const AtBroker<M>& request, const typename M::Response& response = {}) {
    answer_frame(encode_answer(request.header, &response));
  }

  /// How many requests wait to be taken.
  [[nodiscard]] std::size_t at_broker() const;

  /// Exchanges ApiVersions, as clients do first, with a broker that knows every version. Without
  /// that, a filter's first own request is preceded by an ApiVersions request to take and answer.
  void negotiate();

  // Whole frames, which start with their size.

  void send_frame(std::string frame);
  std::string take_response_frame();
  std::string take_request_frame();
  void answer_frame(std::string frame);

  // Time, which passes only here, and other threads.

  /// Runs the tasks that have been posted, and the timers that fall due, in order.
  void advance(Clock::duration time);
  /// Runs tasks, and waits for offloaded work, until neither is left. No time passes.
  void settle();

  // What became of the connection.

  /// Whether the proxy would have stopped reading from the client.
  [[nodiscard]] bool paused() const;
  /// Why it closed, if it did.
  [[nodiscard]] const std::optional<std::string>& closed() const;
  [[nodiscard]] const std::vector<LogLine>& log() const;

 private:
  friend class Listener;
  class Ends;

  explicit Session(std::unique_ptr<Ends> ends);

  std::int32_t next_correlation_id();
  static std::string encode(const wire::RequestHeader& header, const void* request);
  static std::string encode_answer(const wire::RequestHeader& header, const void* response);
  static void decode(Bytes frame, wire::ApiKey key, wire::RequestHeader& header, void* request);
  void decode(Bytes frame, wire::ApiKey key, wire::ResponseHeader& header, void* response) const;

  std::unique_ptr<Ends> ends_;
};

/// A list of filters, added from the client's end to the broker's before the first connection. The
/// factories are closed once it and its sessions are gone.
class Listener {
 public:
  explicit Listener(std::chrono::milliseconds filter_timeout = std::chrono::seconds(20));

  /// Adds a filter. An error is the one that would keep the proxy from starting.
  [[nodiscard]] Result<> add(const Registry& registry, const std::string& type,
                             const Setting& settings = map());
  [[nodiscard]] Result<> add(const std::string& name, const MakeFactory& make,
                             const Setting& settings = map());
  void add(const std::string& name, std::unique_ptr<FilterFactory> factory);

  /// Opens a connection. A zero id, or an empty listener, cluster, peer or advertised host, is
  /// filled in. `principal` is known from the start, as that of a client's certificate is.
  [[nodiscard]] Session connect(Connection connection = {},
                                std::optional<Principal> principal = {});

  /// A counter that the factory called `name` has asked for.
  [[nodiscard]] std::uint64_t counter(const std::string& name, const std::string& event) const;

 private:
  friend class Session;
  struct Shared;

  std::shared_ptr<Shared> shared_;
};

}  // namespace sluice::proxy::kit
