#pragma once

#include <cstddef>
#include <expected>
#include <string>

#include "base/result.h"
#include "net/address.h"
#include "net/descriptor.h"

// Every socket here is non-blocking, and closes on exec.

namespace sluice::http {

struct Listener {
  net::Descriptor socket;
  /// With the port that was bound.
  net::Address address;
};

/// A name with several addresses gets one of them, IPv4 if it can. "::" takes IPv4 clients too.
Result<Listener> listen_on(const net::Address& address);

struct Accepted {
  net::Descriptor socket;
  std::string peer;
};

enum class NotAccepted {
  Gone,     ///< Nobody was waiting after all.
  Starved,  ///< Descriptors or memory ran out, and the client still waits.
};

std::expected<Accepted, NotAccepted> accept_from(const Listener& listener);

/// Raises the process's soft limit on descriptors towards `wanted`, and gives the limit.
std::size_t allow_descriptors(std::size_t wanted);

}  // namespace sluice::http
