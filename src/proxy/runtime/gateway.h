#pragma once

#include <memory>

#include "net/http/server.h"
#include "proxy/policies/access.h"
#include "proxy/runtime/brokers.h"
#include "proxy/runtime/listener_filters.h"
#include "proxy/runtime/routes.h"
#include "proxy/runtime/settings.h"
#include "proxy/runtime/stats.h"

namespace sluice::proxy {

/// All that the connections of one listener share, but for its ports.
class Gateway {
 public:
  /// What a reload replaces.
  struct Changeable {
    /// Null for plain text.
    std::shared_ptr<const http::ServerCertificate> tls;
    std::shared_ptr<const ListenerAccess> access;
    client::ConnectionSettings upstream;
    std::shared_ptr<const PolicySetup> setup;
    Policies policies;
    /// Null if the present one fits.
    std::shared_ptr<ListenerFilters> lineup;
  };

  /// Checks the listener and makes its factories. It connects to nothing.
  static Result<std::unique_ptr<Gateway>> make(const ListenerSettings& listener,
                                               const ProxySettings& all, const Registry& registry);

  Gateway(ListenerSettings listener, const ProxyLimits& limits)
      : settings(std::move(listener)),
        brokers(settings.cluster, limits.connect_timeout),
        filter_timeout_(limits.filter_timeout) {}

  /// Reads what `listener` would change, and changes nothing yet.
  [[nodiscard]] Result<Changeable> prepare(const ListenerSettings& listener,
                                           const ProxySettings& all, const Registry& registry);
  /// True if the filters are others, which open connections cannot take on.
  bool apply(Changeable change);

  /// As they were at the start.
  ListenerSettings settings;
  Brokers brokers;
  Routes routes{settings};
  ListenerStats stats;
  Reloadable<http::ServerCertificate> tls;
  Reloadable<ListenerFilters> lineup;

 private:
  Result<std::shared_ptr<ListenerFilters>> line_up(const ListenerSettings& listener,
                                                   const ProxySettings& all,
                                                   const Registry& registry,
                                                   const Policies& policies);

  std::chrono::milliseconds filter_timeout_;
  /// What the present policies were made from, if there are any.
  std::shared_ptr<const PolicySetup> setup_;
  /// The last is `lineup`. Earlier ones wait here for their connections to end, so that their
  /// factories are not closed on an event loop.
  std::vector<std::shared_ptr<ListenerFilters>> lineups_;
};

}  // namespace sluice::proxy
