#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "sluice/proxy/factory.h"

namespace sluice::proxy {

/// Why a connection ended.
enum class CloseReason {
  Client,       ///< The client hung up.
  Broker,       ///< The broker hung up, or moved.
  Unreachable,  ///< The broker could not be reached.
  Tls,          ///< A handshake failed, or one side expected none.
  BadFrame,     ///< Oversized, or half sent.
  Stalled,
  Chain,  ///< By a filter, or for a message that broke the protocol.
  Full,   ///< Refused, as there were too many.
  Drained,
};
inline constexpr std::size_t close_reasons = static_cast<std::size_t>(CloseReason::Drained) + 1;

/// One listener's counts. Any thread may read them.
struct ListenerStats {
  static constexpr std::size_t api_keys = 128;

  Counter accepted = 0;
  /// By `CloseReason`. The open connections are those accepted, less all of these.
  std::array<Counter, close_reasons> ended{};
  /// Whole frames, without TLS.
  Counter bytes_from_clients = 0;
  Counter bytes_to_clients = 0;
  /// By API key.
  std::array<Counter, api_keys> requests{};
  /// Time in which a client was not read, summed over connections, and added as each pause ends.
  Counter deferred_nanoseconds = 0;
  Counter back_pressure_nanoseconds = 0;
};

}  // namespace sluice::proxy
