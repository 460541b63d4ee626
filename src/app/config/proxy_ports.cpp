#include <algorithm>
#include <limits>

#include "app/config/proxy.h"
#include "base/core/strings.h"

namespace sluice::config {
namespace {

constexpr std::size_t highest_port = std::numeric_limits<std::uint16_t>::max();

bool has_port(std::string_view address) {
  return address.contains("]:") || std::ranges::count(address, ':') == 1;
}

bool is_wildcard(const std::string& host) { return host == "0.0.0.0" || host == "::"; }

bool share_an_address(const std::string& one, const std::string& other) {
  const auto bound = [](const std::string& host) {
    return host == "localhost" ? "127.0.0.1" : host;
  };
  return bound(one) == bound(other) || is_wildcard(one) || is_wildcard(other);
}

std::size_t broker_ports(const proxy::ListenerSettings& listener) {
  return listener.routes_by_sni() ? 0 : listener.node_ids.size();
}

/// An address, and `more` consecutive ports after it.
struct PortRange {
  net::Address first;
  std::size_t more = 0;

  [[nodiscard]] std::size_t last() const { return first.port + more; }

  [[nodiscard]] bool meets(const PortRange& other) const {
    return share_an_address(first.host, other.first.host) && first.port != 0 &&
           other.first.port != 0 && first.port <= other.last() && other.first.port <= last();
  }

  [[nodiscard]] std::string text() const {
    return more == 0 ? formatted("port {}", first.port)
                     : formatted("ports {} to {}", first.port, last());
  }
};

PortRange ports_of(const proxy::ListenerSettings& listener) {
  return {listener.listen, broker_ports(listener)};
}

/// Checks that `others` use none of the ports `own`. `who` names their user in the error.
Result<> check_free(const PortRange& own, std::string_view who,
                    const proxy::ProxySettings& others) {
  const auto keep_clear = [&](const PortRange& other, std::string_view owner) -> Result<> {
    if (!own.meets(other)) return {};
    return fail(Fault::Invalid, "{} needs {}, but {} has {}", who, own.text(), owner, other.text());
  };
  if (others.metrics) SLUICE_TRY(keep_clear({*others.metrics}, "metrics"));
  for (const proxy::ListenerSettings& other : others.listeners) {
    SLUICE_TRY(keep_clear(ports_of(other), "listener " + other.name));
  }
  return {};
}

}  // namespace

Result<net::Address> parse_host_and_port(std::string_view text) {
  if (!has_port(text) || text.starts_with(':')) {
    return fail(Fault::Invalid, "expected HOST:PORT, as in 127.0.0.1:9192 or 0.0.0.0:9192");
  }
  return parse_listen(text);
}

Result<net::Address> parse_advertise(std::string_view text) {
  if (parse_integer<unsigned>(text)) return fail(Fault::Invalid, "expected HOST or HOST:PORT");
  // Letters stand in for the placeholder, so that it passes in a host and not in a port.
  const std::size_t at =
      text.starts_with('[') ? std::string::npos : text.find(proxy::node_placeholder);
  const std::size_t size = proxy::node_placeholder.size();
  std::string plain(text);
  if (at != std::string::npos) plain.replace(at, size, size, 'x');
  net::Address address = SLUICE_TRY(net::parse_address(plain, 1));
  if (at != std::string::npos) address.host.replace(at, size, proxy::node_placeholder);
  if (!has_port(text)) address.port = 0;
  if (is_wildcard(address.host)) {
    return fail(Fault::Invalid, "clients cannot connect to a wildcard; give a name or an address");
  }
  return address;
}

Result<> add_node_ids(std::string_view text, std::vector<std::int32_t>& ids) {
  for (const std::string_view range : split(text, ',')) {
    const auto ends = split(range, '-');
    const auto first = parse_integer<std::int32_t>(trim(ends.front()));
    const auto last = parse_integer<std::int32_t>(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *last < *first) {
      return fail(Fault::Invalid, "expected brokers' ids and rising ranges, such as 7 or 1-3");
    }
    const auto repeated =
        std::ranges::find_if(ids, [&](std::int32_t id) { return *first <= id && id <= *last; });
    if (repeated != ids.end()) return fail(Fault::Invalid, "id {} is given twice", *repeated);
    const std::size_t count = static_cast<std::size_t>(*last - *first) + 1;
    if (ids.size() + count >= highest_port) {
      return fail(Fault::Invalid, "each id takes a port, and there are not so many");
    }
    for (std::size_t i = 0; i < count; ++i) ids.push_back(*first + static_cast<std::int32_t>(i));
  }
  return {};
}

Result<> check_ports(const proxy::ListenerSettings& listener, const proxy::ProxySettings& others) {
  for (const net::Address& address : {listener.listen, listener.advertise}) {
    const PortRange range{address, broker_ports(listener)};
    if (range.last() <= highest_port) continue;
    return fail(Fault::Invalid, "with its {} node ids, listener {} needs {}, but ports end at {}",
                range.more, listener.name, range.text(), highest_port);
  }
  return check_free(ports_of(listener), "listener " + listener.name, others);
}

Result<> check_server_port(const net::Address& server, const proxy::ProxySettings& proxy) {
  return check_free({server}, "the server", proxy);
}

}  // namespace sluice::config
