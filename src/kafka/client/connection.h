#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/core/bytes.h"
#include "base/core/timestamp.h"
#include "kafka/client/settings.h"
#include "kafka/protocol/frame.h"
#include "net/core/address.h"
#include "net/core/cancel_signal.h"
#include "net/core/stream.h"
#include "sluice/result.h"

namespace sluice::net {
class SaslExchange;
}

namespace sluice::client {

/// Measurements of a `BrokerConnection`'s last call.
struct CallStats {
  std::size_t response_size = 0;
  /// From the sending of the request to the response's first bytes.
  std::chrono::nanoseconds first_byte{};
};

/// One blocking connection to one broker, for one thread. Every time-out measures silence, not
/// total time. After a call fails, drop the connection.
///
/// Faults: `Unavailable` when another try may work, `Denied` for a refused login or certificate
/// and for a TLS or SASL mismatch, `Cancelled` once the signal fires, `Limit` for a response past
/// `max_response_size`, `Corrupt` for one that does not decode, `Unsupported` for a broker that is
/// too old. Messages name the broker.
class BrokerConnection {
 public:
  using Timeout = std::chrono::milliseconds;

  /// A batch of 256 MiB, and what may come with it.
  static constexpr std::size_t max_response_size = 272 * mib;

  /// Connects, learns the broker's versions and logs in. `cancel` must outlive the connection.
  static Result<std::unique_ptr<BrokerConnection>> open(const net::Address& address,
                                                        const ConnectionSettings& settings,
                                                        const net::CancelSignal& cancel,
                                                        Timeout timeout);

  /// The highest version, up to `cap`, that both sides know. `Unsupported` if there is none.
  template <wire::Message Request>
  [[nodiscard]] Result<wire::Version> version(
      wire::Version cap = std::numeric_limits<wire::Version>::max()) const {
    return common_version(Request::api_key,
                          {Request::min_version, std::min(cap, Request::max_version)})
        .transform_error([this](const Error& error) { return named(error); });
  }

  /// Sends `request` and waits for its response, whose record views point into `into`, which grows
  /// to fit. First logs in again if the session is near its end.
  template <wire::Message Request>
  Result<typename Request::Response> call(const Request& request, wire::Version version,
                                          Buffer& into, Timeout timeout) {
    SLUICE_TRY(renew_session(timeout));
    auto response = exchange(request, version, into, timeout);
    if (!response) return fail(explain_call(response.error(), timeout));
    served_ = true;
    return response;
  }

  /// Called with each response's size, before there is room for it. It may wait, or refuse.
  void before_response(std::function<Result<>(std::size_t)> admit) { admit_ = std::move(admit); }

  [[nodiscard]] const CallStats& last_call() const { return last_call_; }
  [[nodiscard]] const net::Address& address() const { return peer_.address; }

 private:
  /// All that it takes to connect again.
  struct Peer {
    net::Address address;
    std::string client_id;
    std::shared_ptr<const net::TlsContext> tls;
    std::shared_ptr<const net::SaslLogin> sasl;
    const net::CancelSignal* cancel;
  };

  struct VersionRange {
    wire::Version first;
    wire::Version last;
  };

  BrokerConnection(Peer peer, net::BlockingStream stream)
      : peer_(std::move(peer)), stream_(std::move(stream)) {}

  /// One request and its response, without renewing the login or explaining a failure.
  template <wire::Message Request>
  Result<typename Request::Response> exchange(const Request& request, wire::Version version,
                                              Buffer& into, Timeout timeout) {
    request_.clear();
    correlation_id_ = (correlation_id_ % max_correlation_id) + 1;
    SLUICE_TRY(wire::encode_request(request, version, correlation_id_, peer_.client_id, request_));
    const Bytes frame = SLUICE_TRY(round_trip(into, timeout));
    typename Request::Response response;
    SLUICE_TRY(wire::decode_response(frame, version, response));
    return response;
  }

  Result<Bytes> round_trip(Buffer& into, Timeout timeout);
  [[nodiscard]] Result<wire::Version> common_version(wire::ApiKey key, VersionRange ours) const;
  [[nodiscard]] Error named(const Error& error) const;

  // Setting the connection up, in connection_setup.cpp.
  static Result<BrokerConnection> dial(const Peer& peer, Timeout timeout);
  /// A second connection to the same broker, with no login.
  [[nodiscard]] Result<BrokerConnection> probe(const net::TlsContext* tls, Timeout timeout) const;
  Result<> learn_versions(Timeout timeout);
  Result<> log_in(Timeout timeout);
  Result<> authenticate(net::SaslExchange& login, Timeout timeout);
  Result<> renew_session(Timeout timeout);
  [[nodiscard]] Error explain_handshake(const Error& error, Timeout timeout) const;
  [[nodiscard]] Error explain_greeting(const Error& error) const;
  [[nodiscard]] Error explain_call(const Error& error, Timeout timeout) const;

  static constexpr std::int32_t max_correlation_id = 1 << 30;

  Peer peer_;
  net::BlockingStream stream_;
  /// Empty until the peer has answered ApiVersions, and so shown that it is a broker.
  std::map<wire::ApiKey, VersionRange> versions_;
  std::string request_;
  std::int32_t correlation_id_ = 0;
  CallStats last_call_;
  std::function<Result<>(std::size_t)> admit_;
  std::optional<Clock::time_point> renew_at_;
  /// Whether the broker has answered a request that needs a login.
  bool served_ = false;
};

}  // namespace sluice::client
