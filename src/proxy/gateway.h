#pragma once

#include <memory>

#include "chain/host.h"
#include "http/server.h"
#include "proxy/access.h"
#include "proxy/brokers.h"
#include "proxy/routes.h"
#include "proxy/settings.h"
#include "proxy/stats.h"

namespace sluice::proxy {

/// All that the connections of one listener share, but for its ports.
struct Gateway {
  /// What a reload replaces.
  struct Changeable {
    /// Null for plain text.
    std::shared_ptr<const http::Credentials> tls;
    std::shared_ptr<const Access> access;
    client::ConnectionSettings upstream;
  };

  /// Checks the listener and makes its factories. It connects to nothing.
  static Result<std::unique_ptr<Gateway>> make(const ListenerSettings& listener,
                                               const Settings& all, const Registry& registry);

  Gateway(ListenerSettings listener, const Limits& limits)
      : settings(std::move(listener)), brokers(settings.cluster, limits.connect_timeout) {}

  /// Reads what `listener` would change, and changes nothing yet.
  [[nodiscard]] Result<Changeable> prepare(const ListenerSettings& listener,
                                           const Settings& all) const;
  void apply(Changeable change);

  /// As they were at the start.
  ListenerSettings settings;
  Brokers brokers;
  Routes routes{settings};
  ListenerStats stats;
  Live<http::Credentials> tls;
  Live<Access> access;
  ChainSetup chain;
};

}  // namespace sluice::proxy
