#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>

#include "net/core/listener.h"
#include "net/core/loop.h"
#include "proxy/runtime/gateway.h"
#include "proxy/runtime/pool.h"

namespace sluice::proxy {

class ProxySession;

/// What all connections of a proxy share.
struct ProxyState {
  ProxyLimits limits;
  /// Filters' work must not keep the event loops from a core.
  Pool offloading{"sluice-filter", 32, 5};
};

/// A client that has just been accepted.
struct AcceptedClient {
  net::Accepted client;
  std::uint64_t id = 0;
  Gateway* gateway = nullptr;
  std::optional<std::int32_t> node;
};

/// One event loop, and the connections that live on its thread. Any thread may call it, except
/// where a comment says otherwise.
class Worker {
 public:
  /// `state` has to outlive the worker.
  static Result<std::unique_ptr<Worker>> start(ProxyState& state);
  ~Worker();

  void adopt(AcceptedClient accepted);
  [[nodiscard]] std::size_t connections() const { return connections_; }

  /// Has each connection end once what it has under way is answered.
  void drain();
  /// Ends every connection at once.
  void cut();
  /// Ends the connections whose filters a reload has replaced.
  void end_outdated();
  /// Waits, for up to `time`, until the loop has done all that was posted to it. Not for the loop's
  /// thread.
  void catch_up(Clock::duration time);

  /// How long the loop has failed to come round, and the filter that it is in, if that is known.
  [[nodiscard]] Clock::duration delay() const { return Clock::now() - heartbeat_.load(); }
  [[nodiscard]] const ConfiguredFilter* running() const { return running_; }

  // For sessions, on the loop's thread.
  [[nodiscard]] ProxyState& state() const { return state_; }
  [[nodiscard]] const std::shared_ptr<net::Loop>& loop() const { return loop_; }
  void entering(const ConfiguredFilter* filter) {
    running_.store(filter, std::memory_order_relaxed);
  }
  /// Destroys the session, after the present call.
  void release(std::uint64_t id);

 private:
  Worker(ProxyState& state, std::shared_ptr<net::Loop> loop)
      : state_(state), loop_(std::move(loop)) {}
  void tick();
  void post_to_sessions(void (ProxySession::*call)());

  ProxyState& state_;
  std::shared_ptr<net::Loop> loop_;
  std::unordered_map<std::uint64_t, std::shared_ptr<ProxySession>> sessions_;
  std::atomic<std::size_t> connections_ = 0;
  std::atomic<Clock::time_point> heartbeat_ = Clock::now();
  std::atomic<const ConfiguredFilter*> running_ = nullptr;
};

/// Writes a line about a connection.
void log_about(const Connection& connection, LogLevel level, std::string_view text);

/// What is known of a connection before any TLS handshake.
Connection describe(const AcceptedClient& accepted);

}  // namespace sluice::proxy
