#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string_view>
#include <variant>

#include "base/core/time_limit.h"
#include "net/core/address.h"
#include "net/core/server_certificate.h"
#include "net/http/exchange.h"
#include "sluice/result.h"

namespace sluice::http {

using net::load_credentials;
using net::ServerCertificate;
using net::TlsFiles;

/// How the server takes the body of a request whose head was admitted.
struct BodyIntake {
  /// The handler reads the body itself, as it arrives.
  bool upload = false;
  /// The largest body that the server gathers for the handler, when it is no `upload`.
  std::size_t max_body = 0;
};

/// The application behind an `HttpServer`: it decides on each request and answers it. Any thread
/// may call it.
class Service {
 public:
  virtual ~Service() = default;

  /// Called on the event loop once a head has arrived, so it must not wait. A `HttpServerResponse`
  /// answers at once.
  virtual std::variant<BodyIntake, HttpServerResponse> admit(const HttpServerRequest& request) = 0;

  /// Called on a thread of its own, which lives at least as long as the call.
  virtual void handle(Exchange& exchange) = 0;

  /// The answer to a request that the server itself refuses: 400, 408, 413, 431 or 503. `reason`
  /// names the cause and any limit, and repeats nothing of the request. `request` has as much as is
  /// known, and always the peer. Called on the event loop, so it must not wait.
  virtual HttpServerResponse refuse(const HttpServerRequest& request, int status,
                                    std::string_view reason) = 0;
};

struct Options {
  net::Address listen;
  /// Null for plain HTTP.
  std::shared_ptr<const ServerCertificate> tls;
  /// How long a head may take to arrive. A body has as long again, and more while it keeps pace.
  std::chrono::milliseconds request_timeout{10'000};
  /// Handlers that may run at once.
  unsigned max_handlers = 256;
  /// How long a connection may wait for its next request.
  std::chrono::milliseconds idle_timeout = time_limit(std::chrono::minutes(1));
  /// How long a client has to take a whole answer, and more while it keeps pace.
  std::chrono::milliseconds answer_timeout{30'000};
  /// At most half of the process's descriptors, whose soft limit the server raises. Beyond it, the
  /// connection that has waited longest for its client makes way.
  std::size_t max_connections = 4096;
  /// The bodies of all requests together. Beyond it, the largest that is still arriving is refused.
  std::size_t max_buffered = 256 * mib;
};

/// An HTTP/1.1 server. An event loop holds the connections, so one that is idle or slow to send
/// holds no thread. Destroying the server cuts every connection and waits for the handlers.
class HttpServer {
 public:
  /// Binds and starts serving. `service` has to outlive it.
  static Result<std::unique_ptr<HttpServer>> start(const Options& options, Service& service);
  virtual ~HttpServer() = default;

  /// Where it listens, with the port that was bound.
  [[nodiscard]] virtual net::Address address() const = 0;

  /// Gives later connections another certificate. Only for a server that was started with TLS.
  virtual void replace(std::shared_ptr<const ServerCertificate> tls) = 0;

  /// Takes no more requests, and waits up to `time` for those under way to be answered.
  virtual void drain(std::chrono::milliseconds time) = 0;
};

}  // namespace sluice::http
