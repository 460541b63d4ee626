#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/core/timestamp.h"
#include "net/core/cancel_signal.h"
#include "net/core/descriptor.h"
#include "proxy/policies/access.h"
#include "proxy/runtime/pool.h"
#include "proxy/runtime/settings.h"

namespace sluice::client {
class BrokerConnection;
}

namespace sluice::proxy {

/// Where a cluster's brokers really are. It learns that from the responses that pass, and by asking
/// over a connection of its own, so that a client may come straight to a broker's port after a
/// restart. Any thread may call it.
class Brokers {
 public:
  /// `cluster` outlives it.
  Brokers(const UpstreamSettings& cluster, std::chrono::milliseconds timeout);
  ~Brokers();

  /// Starts asking the cluster every few seconds.
  void watch();
  /// Ends what `watch` started, and every `dial`.
  void stop() { cancel_.fire(); }
  /// Waits for the dials under way. None may follow.
  void finish();

  /// Takes new certificates and secrets for later connections.
  void renew(client::ConnectionSettings connection);
  [[nodiscard]] std::shared_ptr<const client::ConnectionSettings> connection() const {
    return settings_.get();
  }

  void learn(std::int32_t node, const net::Address& address);
  [[nodiscard]] std::optional<net::Address> find(std::int32_t node) const;
  /// A count that rises whenever a broker gets another address.
  [[nodiscard]] std::uint64_t moves() const { return moves_; }

  /// Without a login of its own, the proxy can only learn over its clients' connections.
  [[nodiscard]] bool can_ask() const { return !cluster_.wants_sasl || cluster_.connection.sasl; }

  /// Whether the last look at the cluster worked.
  [[nodiscard]] bool in_reach() const { return in_reach_; }

  struct Dialled {
    net::Descriptor socket;
    net::Address address;
    /// Whether this is the broker that was asked for, and not just any.
    bool exact = false;
  };
  /// Calls `done` on another thread. With no `node` it takes any broker, as it does for one that it
  /// cannot ask about.
  void dial(std::optional<std::int32_t> node, std::move_only_function<void(Result<Dialled>)> done);

 private:
  struct Failure {
    Clock::time_point at;
    /// The broker was silent, and did not refuse.
    bool slow = false;
  };

  /// Every address that is known for the cluster. Those that failed lately come last.
  std::vector<net::Address> candidates();
  void note_failure(const net::Address& address);
  Result<Dialled> dial_node(std::int32_t node);
  Result<Dialled> dial_at(const net::Address& address);
  Result<Dialled> dial_any();
  /// Asks the cluster for its brokers. Callers that overlap share one request.
  Result<> refresh();
  Result<> ask();
  Result<> ask_connected();

  const UpstreamSettings& cluster_;
  const std::chrono::milliseconds timeout_;
  Reloadable<client::ConnectionSettings> settings_;
  net::CancelSignal cancel_;
  std::atomic<std::uint64_t> moves_ = 0;
  std::atomic<bool> in_reach_ = false;

  mutable std::mutex mutex_;
  std::map<std::int32_t, net::Address> nodes_;
  std::map<net::Address, Failure> failures_;
  std::size_t turn_ = 0;
  /// How many dials of each address are under way.
  std::map<net::Address, int> attempts_;

  std::mutex asking_;
  std::unique_ptr<client::BrokerConnection> connection_;
  Clock::time_point asked_at_;
  Result<> answer_;

  std::thread watcher_;
  /// Each known broker has its own threads for dialling, so that a silent one holds up no other.
  std::map<std::optional<std::int32_t>, Pool> pools_;
};

}  // namespace sluice::proxy
