#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "sluice/result.h"

namespace sluice::net {

/// A block of IP addresses.
class Network {
 public:
  /// "10.0.0.7", "10.0.0.0/8" or "fd00::/8".
  static Result<Network> parse(const std::string& text);

  /// False for text that is no IP address.
  [[nodiscard]] bool holds(const std::string& address) const;

 private:
  /// IPv4 is kept inside IPv6.
  std::array<std::uint8_t, 16> address_{};
  unsigned prefix_ = 0;
};

/// Bytes that are equal for addresses that one machine can choose among: those of an IPv6 /64.
std::string site_of(const std::string& address);

}  // namespace sluice::net
