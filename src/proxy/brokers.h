#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "net/cancel_signal.h"
#include "net/descriptor.h"
#include "proxy/access.h"
#include "proxy/settings.h"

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
  Brokers(const ClusterSettings& cluster, std::chrono::milliseconds timeout);
  ~Brokers();

  /// Starts asking the cluster every few seconds.
  void watch();
  /// Ends that, and every `dial`.
  void stop() { cancel_.fire(); }

  /// Takes new certificates and secrets for later connections.
  void renew(client::ConnectionSettings connection);
  [[nodiscard]] std::shared_ptr<const client::ConnectionSettings> connection() const {
    return settings_.get();
  }

  void learn(std::int32_t node, const net::Address& address);
  [[nodiscard]] std::optional<net::Address> find(std::int32_t node) const;
  /// It rises whenever a broker gets another address.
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
  /// Blocks. With no `node` it takes any broker, as it does for one that it cannot ask about.
  Result<Dialled> dial(std::optional<std::int32_t> node);

 private:
  using Clock = std::chrono::steady_clock;

  /// Those that failed lately come last.
  std::vector<net::Address> candidates();
  void note_failure(const net::Address& address);
  Result<Dialled> dial_at(const net::Address& address);
  Result<Dialled> dial_any();
  /// Callers that overlap share one look.
  Result<> refresh();
  Result<> ask();
  Result<> ask_connected();

  const ClusterSettings& cluster_;
  const std::chrono::milliseconds timeout_;
  Live<client::ConnectionSettings> settings_;
  net::CancelSignal cancel_;
  std::atomic<std::uint64_t> moves_ = 0;
  std::atomic<bool> in_reach_ = false;

  mutable std::mutex mutex_;
  std::map<std::int32_t, net::Address> nodes_;
  std::map<net::Address, Clock::time_point> failures_;
  std::size_t turn_ = 0;

  std::mutex asking_;
  std::unique_ptr<client::BrokerConnection> connection_;
  Clock::time_point asked_at_;
  Result<> answer_;

  std::thread watcher_;
};

}  // namespace sluice::proxy
