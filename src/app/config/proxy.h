#pragma once

// The settings of `sluice proxy`, from a file or from the parts that flags give.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "app/config/config.h"
#include "proxy/runtime/settings.h"
#include "sluice/result.h"

namespace sluice::config {

/// The `proxy:` section, the clusters that its listeners use, the roles and the masks. It connects
/// to nothing.
Result<proxy::ProxySettings> read_proxy_settings(const std::string& path);

/// Resolves a cluster's properties for the proxy, which needs no SASL login of its own. A login
/// that only librdkafka can make is left out.
Result<proxy::UpstreamSettings> resolve_proxied(ClusterEntry cluster);

/// "HOST:PORT", where the port has to be given. Port 0 stands for any free one.
Result<net::Address> parse_host_and_port(std::string_view text);

/// "HOST" or "HOST:PORT", where the host may hold "{node}". With no port, it gives port 0.
Result<net::Address> parse_advertise(std::string_view text);

/// Appends the ids in "7", "1-3" or "1-3,7", none of which `ids` may have yet.
Result<> add_node_ids(std::string_view text, std::vector<std::int32_t>& ids);

/// Checks that the listener's ports, as bound and as advertised, end by 65535, and that `others`
/// has none of them for its listeners or its metrics.
Result<> check_ports(const proxy::ListenerSettings& listener, const proxy::ProxySettings& others);

/// Checks that `proxy` leaves free the address that the same file gives the server.
Result<> check_server_port(const net::Address& server, const proxy::ProxySettings& proxy);

}  // namespace sluice::config
