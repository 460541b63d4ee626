#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/core/timestamp.h"
#include "kafka/client/connection.h"
#include "kafka/client/settings.h"
#include "kafka/client/source.h"
#include "net/core/cancel_signal.h"
#include "sluice/result.h"
#include "sluice/wire/error_code.h"

namespace sluice::client::direct {

using std::chrono::milliseconds;

/// A broker whose round trip takes longer than this counts as far.
inline constexpr milliseconds slow_round_trip{8};

struct Leader {
  net::Address address;
  std::int32_t epoch = -1;
};

struct TopicMetadata {
  Topic topic;
  /// Why the topic cannot be read, if it cannot.
  std::optional<Error> error;
  /// Indexed by partition. Nothing while a partition has no leader.
  std::vector<std::optional<Leader>> leaders;
  /// The most replicas that any partition has.
  std::size_t replication = 0;

  [[nodiscard]] Result<Leader> leader_of(PartitionId partition) const;
};

/// Topics by name.
using ClusterMetadata = std::map<std::string, TopicMetadata>;

/// Names a partition in an error: "orders partition 3".
std::string describe(const TopicPartition& partition);

/// What a leader's refusal of a partition means. A broker does not know a partition that is moving
/// to it or from it, so that is `Unavailable`: only metadata can say that a topic is gone.
Error leader_error(wire::ErrorCode code);

/// The brokers of a cluster, and the connections to them that nobody is using. Any thread may call
/// it. It never retries a broker: that is left to its callers.
class BrokerPool {
 public:
  explicit BrokerPool(ConnectionSettings settings, std::vector<net::Address> brokers = {});

  /// An idle connection, or a new one. It must not outlive this object.
  Result<std::unique_ptr<BrokerConnection>> connect(const net::Address& address,
                                                    milliseconds timeout);
  /// Keeps a healthy connection for the next `connect`.
  void release(std::unique_ptr<BrokerConnection> connection);

  /// Whether even the quickest answer from this broker took longer than `slow_round_trip`. False
  /// until a connection to it has been released.
  [[nodiscard]] bool is_far(const net::Address& address) const;

  /// One exchange, at the highest version up to `cap`. The response must hold no views. It may take
  /// `extra` longer than connecting may.
  template <typename Request>
  Result<typename Request::Response> call(const net::Address& address, const Request& request,
                                          std::int16_t cap, milliseconds timeout,
                                          milliseconds extra = {}) {
    auto connection = SLUICE_TRY(connect(address, timeout));
    Buffer buffer;
    const auto version = SLUICE_TRY(connection->version<Request>(cap));
    auto response = SLUICE_TRY(connection->call(request, version, buffer, timeout + extra));
    if constexpr (Request::api_key == wire::ApiKey::Metadata)
      drop_unsound_epochs(response, version);
    release(std::move(connection));
    return response;
  }

  /// One exchange with whichever broker answers within `timeout`.
  template <typename Request>
  Result<typename Request::Response> call_any(const Request& request, std::int16_t cap,
                                              milliseconds timeout) {
    const auto deadline = Clock::now() + timeout;
    const auto addresses = brokers();
    for (std::size_t tried = 1;; ++tried) {
      auto response = call(addresses[tried - 1], request, cap, share_of(timeout, addresses.size()));
      if (response || response.error().fault != Fault::Unavailable) return response;
      demote(addresses[tried - 1]);
      if (tried == addresses.size() || Clock::now() >= deadline) return response;
    }
  }

  /// The named topics, or all with no names.
  Result<ClusterMetadata> metadata(std::span<const std::string> names, milliseconds timeout);

  /// Every known broker, the likeliest to answer first.
  [[nodiscard]] std::vector<net::Address> brokers() const;
  [[nodiscard]] const ConnectionSettings& settings() const { return settings_; }
  /// Firing this signal ends all traffic for good.
  [[nodiscard]] net::CancelSignal& signal() { return signal_; }

 private:
  /// Before Kafka 2.4, a broker reports stale leader epochs during a reassignment, and the leader
  /// then refuses every request that names one.
  static void drop_unsound_epochs(auto& metadata, std::int16_t version) {
    constexpr std::int16_t first_sound = 9;
    if (version >= first_sound) return;
    for (auto& topic : metadata.topics) {
      for (auto& partition : topic.partitions) partition.leader_epoch = -1;
    }
  }

  static milliseconds share_of(milliseconds timeout, std::size_t brokers);
  void demote(const net::Address& address);

  const ConnectionSettings settings_;
  net::CancelSignal signal_;

  mutable std::mutex mutex_;
  std::vector<net::Address> brokers_;
  std::map<net::Address, std::chrono::nanoseconds> round_trips_;
  struct Idle {
    std::unique_ptr<BrokerConnection> connection;
    Clock::time_point since;
  };
  std::multimap<net::Address, Idle> idle_;
};

}  // namespace sluice::client::direct
