#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "access/rights.h"
#include "base/core/bytes.h"
#include "engine/mask/mask.h"
#include "formats/serde/catalog.h"
#include "kafka/client/settings.h"
#include "net/core/address.h"
#include "sluice/setting.h"

namespace sluice::proxy {

/// In an advertised host, stands for a broker's id, and makes brokers share one port by TLS SNI.
inline constexpr std::string_view node_placeholder = "{node}";

struct UpstreamSettings {
  access::ClusterScope place;
  /// Clients' connections take only its `bootstrap` and `tls`. Its login, if it has one, is for the
  /// proxy's own look-up of the brokers.
  client::ConnectionSettings connection;
  /// The brokers want a SASL login, whether or not `connection` has one.
  bool wants_sasl = false;
  std::vector<serde::Rule> serdes;
  /// The topic that the server copies its audit trail to.
  std::optional<std::string> audit_topic;
};

/// The paths of a listener's PEM files.
struct ListenerTls {
  std::string certificate;
  std::string key;
  /// If set, clients show a certificate that this authority signed.
  std::optional<std::string> client_ca;
  bool client_certificate_optional = false;

  bool operator==(const ListenerTls&) const = default;
};

struct FilterSettings {
  std::string type;
  /// For logs and metrics. No two in a listener are the same.
  std::string name;
  /// The entry without `type` and `name`, with environment variables put in.
  Setting settings;
};

struct ListenerSettings {
  std::string name;
  UpstreamSettings cluster;
  /// The bootstrap address. With port 0, it takes any run of free ports.
  net::Address listen;
  /// The brokers that get the ports after `listen`, in this order. Routing by SNI needs none.
  std::vector<std::int32_t> node_ids{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  /// Where clients find `listen`. With no host, it is that of `listen`, or for a wildcard the
  /// address that the client reached. With port 0, it is the port of `listen`.
  net::Address advertise;
  std::optional<ListenerTls> tls;
  /// The file says `tls: false`: something else protects the clients' logins.
  bool declines_tls = false;

  /// Clients reach the broker as the proxy.
  bool shared_identity = false;
  /// The file gives the listener `principals` or `default_roles`, even if they hold no role.
  bool gives_roles = false;
  /// The roles of each principal, and of all others, known or not.
  std::map<std::string, std::vector<std::string>> principals;
  std::vector<std::string> default_roles;
  /// The claim of an OAUTHBEARER token that names its principal.
  std::string principal_claim = "sub";

  /// The listener applies the file's masks, whether or not `filters` has a `mask`.
  bool masks = true;
  std::vector<FilterSettings> filters;

  [[nodiscard]] bool enforces_grants() const { return shared_identity || gives_roles; }
  [[nodiscard]] bool routes_by_sni() const { return advertise.host.contains(node_placeholder); }
};

struct ProxyLimits {
  std::size_t max_frame = 100 * mib;
  /// For all listeners together.
  std::size_t max_connections = 10'000;
  /// For a deferred result, and for the answer to a filter's own request.
  std::chrono::milliseconds filter_timeout{20'000};
  /// How long a peer may leave a frame half sent, or leave what it is sent unread.
  std::chrono::milliseconds stall_timeout{600'000};
  /// For reaching a broker, and for a TLS handshake on either side.
  std::chrono::milliseconds connect_timeout{10'000};
  /// How long SIGTERM waits for requests under way.
  std::chrono::milliseconds drain_timeout{20'000};

  bool operator==(const ProxyLimits&) const = default;
};

struct ProxySettings {
  /// Where `/metrics`, `/healthz` and `/readyz` are served, if anywhere.
  std::optional<net::Address> metrics;
  /// Paths of shared libraries.
  std::vector<std::string> plugins;
  /// Event loops. With 0, one for each core.
  unsigned threads = 0;
  ProxyLimits limits;
  /// There is at least one.
  std::vector<ListenerSettings> listeners;

  access::Roles roles;
  std::vector<mask::MaskPtr> masks;
  /// What relative paths in filters' settings start from.
  std::string directory;
};

}  // namespace sluice::proxy
