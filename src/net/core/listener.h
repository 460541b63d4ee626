#pragma once

#include <cstddef>
#include <expected>
#include <string>

#include "net/core/address.h"
#include "net/core/descriptor.h"
#include "sluice/result.h"

// Every socket here is non-blocking, and closes on exec.

namespace sluice::net {

struct ListeningSocket {
  Descriptor socket;
  /// Where it listens, with the port that was bound.
  Address address;
};

/// A name with several addresses gets one of them, IPv4 if it can. "::" takes IPv4 clients too.
Result<ListeningSocket> listen_on(const Address& address);

struct Accepted {
  Descriptor socket;
  std::string peer;
  std::uint16_t peer_port = 0;
};

enum class NotAccepted {
  Gone,     ///< Nobody was waiting after all.
  Starved,  ///< Descriptors or memory ran out, and the client still waits.
};

std::expected<Accepted, NotAccepted> accept_from(const ListeningSocket& listener);

/// Whether every address that `host` stands for is a loopback one.
bool is_loopback(const std::string& host);

/// This end's IP address.
std::string local_host(const Descriptor& socket);

/// Raises the process's soft limit on descriptors towards `wanted`, and gives the limit.
std::size_t allow_descriptors(std::size_t wanted);

}  // namespace sluice::net
