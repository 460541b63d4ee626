#include "net/core/address.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/core/strings.h"

namespace sluice::net {
namespace {

bool is_host_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view(".-_:%").contains(c);
}

}  // namespace

std::string Address::to_string() const {
  return (host.contains(':') ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

Result<Address> parse_address(std::string_view text, std::uint16_t default_port) {
  if (text.contains('@')) return fail(Fault::Invalid, "an address cannot hold a user or password");
  std::string_view host = text;
  std::optional<std::string_view> port;
  if (text.starts_with('[')) {
    const std::size_t end = text.find(']');
    if (end == std::string_view::npos || (end + 1 < text.size() && text[end + 1] != ':')) {
      return fail(Fault::Invalid, "an IPv6 address is written [ADDRESS]:PORT");
    }
    host = text.substr(1, end - 1);
    if (end + 1 < text.size()) port = text.substr(end + 2);
  } else if (std::ranges::count(text, ':') == 1) {
    host = text.substr(0, text.find(':'));
    port = text.substr(host.size() + 1);
  }
  if (host.empty() || !std::ranges::all_of(host, is_host_character)) {
    return fail(Fault::Invalid, "an address is written HOST or HOST:PORT");
  }
  const auto number = port ? parse_integer<std::uint16_t>(*port) : default_port;
  if (!number || *number == 0) return fail(Fault::Invalid, "a port is a number from 1 to 65535");
  return Address{std::string(host), *number};
}

}  // namespace sluice::net
