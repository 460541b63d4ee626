#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "sluice/result.h"

namespace sluice::net {

struct Address {
  std::string host;  ///< A name or an IP address, with no brackets.
  std::uint16_t port = 0;

  /// "host:9092" or "[::1]:9092".
  [[nodiscard]] std::string to_string() const;

  auto operator<=>(const Address&) const = default;
};

/// Reads "host", "host:port", "[::1]", "[::1]:port" or "::1". An error repeats none of `text`,
/// which may be a URL with a password in it.
Result<Address> parse_address(std::string_view text, std::uint16_t default_port);

}  // namespace sluice::net
