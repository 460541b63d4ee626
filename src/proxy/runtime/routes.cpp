#include "proxy/runtime/routes.h"

#include <algorithm>
#include <limits>

#include "base/core/strings.h"
#include "base/logging/log.h"

namespace sluice::proxy {
namespace {

/// How often to look for a run of free ports. Closed connections can hold most of them for a
/// minute.
constexpr int max_tries = 2000;

Result<std::vector<Port>> bind_run(const ListenerSettings& settings) {
  std::vector<Port> ports;
  ports.push_back({SLUICE_TRY(net::listen_on(settings.listen))});
  if (settings.routes_by_sni()) return ports;
  net::Address next = ports.front().listener.address;
  for (const std::int32_t node : settings.node_ids) {
    if (next.port++ == std::numeric_limits<std::uint16_t>::max()) {
      return fail(Fault::Invalid, "there is no port left for broker {}", node);
    }
    auto listener = net::listen_on(next);
    if (!listener) return fail(listener.error().within(formatted("the port of broker {}", node)));
    ports.push_back({*std::move(listener), node});
  }
  return ports;
}

}  // namespace

Result<std::vector<Port>> bind_ports(const ListenerSettings& settings) {
  auto ports = bind_run(settings);
  for (int tries = 1; !ports && settings.listen.port == 0 && tries < max_tries; ++tries) {
    ports = bind_run(settings);
  }
  return ports;
}

std::string Routes::host_for(const net::Descriptor& socket) const {
  if (!settings_.advertise.host.empty()) return settings_.advertise.host;
  const std::string& host = settings_.listen.host;
  return host == "0.0.0.0" || host == "::" ? net::local_host(socket) : host;
}

std::optional<net::Address> Routes::address_of(std::int32_t node, const std::string& host) const {
  const std::uint16_t first =
      settings_.advertise.port != 0 ? settings_.advertise.port : settings_.listen.port;
  if (const std::size_t at = host.find(node_placeholder); at != std::string::npos) {
    return net::Address{
        std::string(host).replace(at, node_placeholder.size(), std::to_string(node)), first};
  }
  const auto& ids = settings_.node_ids;
  if (const auto found = std::ranges::find(ids, node); found != ids.end()) {
    return net::Address{host, static_cast<std::uint16_t>(first + 1 + (found - ids.begin()))};
  }
  const std::scoped_lock lock(mutex_);
  if (reported_.insert(node).second) {
    logging::error(
        formatted("broker {} has no port on the listener {}, so its clients cannot reach it; add "
                  "it to node_ids",
                  node, settings_.name));
  }
  return std::nullopt;
}

std::optional<std::int32_t> Routes::node_named(std::string_view server_name) const {
  if (!settings_.routes_by_sni()) return std::nullopt;
  const std::string pattern = ascii_lower(settings_.advertise.host);
  const std::string lower = ascii_lower(server_name);
  const std::size_t at = pattern.find(node_placeholder);
  const std::string_view after = std::string_view(pattern).substr(at + node_placeholder.size());
  std::string_view name = lower;
  if (!name.starts_with(std::string_view(pattern).substr(0, at))) return std::nullopt;
  name.remove_prefix(at);
  if (!name.ends_with(after)) return std::nullopt;
  name.remove_suffix(after.size());
  return parse_integer<std::int32_t>(name);
}

}  // namespace sluice::proxy
