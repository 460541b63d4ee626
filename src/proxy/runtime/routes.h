#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "net/core/listener.h"
#include "proxy/runtime/settings.h"

namespace sluice::proxy {

struct Port {
  net::ListeningSocket listener;
  /// None for the bootstrap port.
  std::optional<std::int32_t> node;
};

/// Binds a listener's ports. The first is the bootstrap port.
Result<std::vector<Port>> bind_ports(const ListenerSettings& settings);

/// The addresses that one listener gives its clients in place of the brokers' own. They follow
/// from the settings alone, so every replica gives the same. Any thread may call it.
class Routes {
 public:
  /// `settings` outlive it, and have their port by the time that it is used.
  explicit Routes(const ListenerSettings& settings) : settings_(settings) {}

  /// For `Connection::advertised_host`, of a client that has come to `socket`.
  [[nodiscard]] std::string host_for(const net::Descriptor& socket) const;

  /// None for a broker that has no port, which is logged once.
  [[nodiscard]] std::optional<net::Address> address_of(std::int32_t node,
                                                       const std::string& host) const;

  /// The broker that a TLS server name stands for, when brokers share one port.
  [[nodiscard]] std::optional<std::int32_t> node_named(std::string_view server_name) const;

 private:
  const ListenerSettings& settings_;
  mutable std::mutex mutex_;
  mutable std::set<std::int32_t> reported_;
};

}  // namespace sluice::proxy
