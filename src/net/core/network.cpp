#include "net/core/network.h"

#include <arpa/inet.h>

#include <optional>

#include "base/core/strings.h"

namespace sluice::net {
namespace {

using Octets = std::array<std::uint8_t, 16>;

constexpr unsigned all_bits = 128;
/// The bits of an IPv6 address that come before an IPv4 address inside it.
constexpr unsigned ipv4_start = 96;
constexpr Octets ipv4_block{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

std::optional<Octets> octets_of(const std::string& address) {
  if (address.contains('\0')) return std::nullopt;
  Octets octets = ipv4_block;
  if (inet_pton(AF_INET, address.c_str(), &octets[ipv4_start / 8]) == 1) return octets;
  // A link-local peer comes with its interface, as in "fe80::1%eth0".
  const std::string bare = address.substr(0, address.find('%'));
  if (inet_pton(AF_INET6, bare.c_str(), octets.data()) == 1) return octets;
  return std::nullopt;
}

Octets first_bits(Octets octets, unsigned count) {
  for (unsigned bit = count; bit < all_bits; ++bit)
    octets[bit / 8] &= static_cast<std::uint8_t>(~(0x80U >> (bit % 8)));
  return octets;
}

}  // namespace

Result<Network> Network::parse(const std::string& text) {
  const std::size_t slash = text.find('/');
  const std::string address = text.substr(0, slash);
  const auto octets = octets_of(address);
  if (!octets || address.contains('%'))
    return fail(Fault::Invalid, "expected an IP address, or a block such as 10.0.0.0/8");

  const unsigned width = address.contains(':') ? all_bits : all_bits - ipv4_start;
  const auto bits =
      slash == std::string::npos ? width : parse_integer<unsigned>(text.substr(slash + 1));
  if (!bits || *bits > width)
    return fail(Fault::Invalid, "expected a number from 0 to {} after the slash", width);

  Network network;
  network.prefix_ = all_bits - width + *bits;
  network.address_ = first_bits(*octets, network.prefix_);
  return network;
}

bool Network::holds(const std::string& address) const {
  const auto octets = octets_of(address);
  return octets && first_bits(*octets, prefix_) == address_;
}

std::string site_of(const std::string& address) {
  const auto octets = octets_of(address);
  if (!octets) return address;
  const bool ipv4 = first_bits(*octets, ipv4_start) == ipv4_block;
  const Octets site = first_bits(*octets, ipv4 ? all_bits : all_bits / 2);
  return {site.begin(), site.end()};
}

}  // namespace sluice::net
