#pragma once

#include <memory>

#include "net/core/server_certificate.h"
#include "proxy/policies/access.h"
#include "proxy/runtime/brokers.h"
#include "proxy/runtime/listener_filters.h"
#include "proxy/runtime/routes.h"
#include "proxy/runtime/settings.h"
#include "proxy/runtime/stats.h"

namespace sluice::proxy {

/// What the connections of one listener share: its brokers, routes, certificate, filters and
/// counts. The proxy owns it. Any thread may use the public members, and only the proxy's own
/// thread calls `prepare` and `apply`.
class Gateway {
 public:
  /// What a reload replaces.
  struct Changeable {
    /// Null for plain text.
    std::shared_ptr<const net::ServerCertificate> tls;
    std::shared_ptr<const ListenerAccess> access;
    client::ConnectionSettings upstream;
    std::shared_ptr<const PolicySetup> setup;
    Policies policies;
    /// Null if the running filters can stay.
    std::shared_ptr<ListenerFilters> filters;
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
  /// True if it replaced the filters, so that open connections have to end.
  bool apply(Changeable change);

  /// The listener's settings as they were at the start. A reload leaves them alone.
  ListenerSettings settings;
  Brokers brokers;
  Routes routes{settings};
  ListenerStats stats;
  Reloadable<net::ServerCertificate> tls;
  Reloadable<ListenerFilters> filters;

 private:
  Result<std::shared_ptr<ListenerFilters>> make_filters(const ListenerSettings& listener,
                                                        const ProxySettings& all,
                                                        const Registry& registry,
                                                        const Policies& policies);

  std::chrono::milliseconds filter_timeout_;
  /// What the present policies were made from, if there are any.
  std::shared_ptr<const PolicySetup> setup_;
  /// Each set of filters that is still in use. The last is `filters`. Earlier ones wait here for
  /// their connections to end, so that their factories are not closed on an event loop.
  std::vector<std::shared_ptr<ListenerFilters>> generations_;
};

}  // namespace sluice::proxy
