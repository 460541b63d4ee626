#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <memory>

#include "base/bytes.h"
#include "base/result.h"
#include "client/settings.h"
#include "net/address.h"
#include "net/cancel_signal.h"

namespace sluice::client {

/// What the last call measured.
struct CallStats {
  std::size_t response_size = 0;
  /// From the sending of the request to the response's first byte, and to its last.
  std::chrono::nanoseconds first_byte{};
  std::chrono::nanoseconds total{};
};

/// One blocking connection to one broker, for one thread. Every time-out measures silence, not
/// total time. After a call fails, drop the connection.
///
/// Faults: `Unavailable` when another try may work, `Denied` for a refused login or certificate
/// and for a TLS or SASL mismatch, `Cancelled` once the signal fires, `Limit` for a response past
/// `max_response_size`, `Corrupt` for one that does not decode. Messages name the broker.
class BrokerConnection {
 public:
  static constexpr std::size_t max_response_size = 272 * mib;

  /// Connects, learns the broker's versions and logs in. `cancel` must outlive the connection.
  static Result<std::unique_ptr<BrokerConnection>> open(const net::Address& address,
                                                        const ConnectionSettings& settings,
                                                        const net::CancelSignal& cancel,
                                                        std::chrono::milliseconds timeout);

  /// The highest version, up to `cap`, that both sides know. `Unsupported` if there is none.
  template <typename Request>
  [[nodiscard]] Result<std::int16_t> version(
      std::int16_t cap = std::numeric_limits<std::int16_t>::max()) const;

  /// Sends `request` and waits for its response, whose views point into `into`, which grows to
  /// fit. First logs in again if the session is near its end.
  template <typename Request>
  Result<typename Request::Response> call(const Request& request, std::int16_t version,
                                          Buffer& into, std::chrono::milliseconds timeout);

  [[nodiscard]] const CallStats& last_call() const;
  [[nodiscard]] const net::Address& address() const;
};

}  // namespace sluice::client
