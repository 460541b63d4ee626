#pragma once

#include <mutex>
#include <set>
#include <string>

#include "net/http/server.h"
#include "server/api/anonymous_refusals.h"
#include "server/api/route.h"
#include "server/api/state.h"

namespace sluice::server {

/// The HTTP service of `sluice serve`. It finds each request's route, authenticates the caller, and
/// answers and audits what the route refuses. All of the HTTP server's threads call it at once. It
/// borrows the `ServerState`.
class Dispatcher final : public http::Service {
 public:
  explicit Dispatcher(ServerState& state) : state_(state), anonymous_refusals_(*state.store) {}

  std::variant<http::BodyIntake, http::HttpServerResponse> admit(
      const http::HttpServerRequest& request) override;
  void handle(http::Exchange& exchange) override;
  http::HttpServerResponse refuse(const http::HttpServerRequest& request, int status,
                                  std::string_view reason) override;

 private:
  Result<> serve(ApiCall& call, const Route& route);
  void turn_away(ApiCall& call, const Error& error);

  ServerState& state_;
  AnonymousRefusals anonymous_refusals_;
  std::mutex mutex_;
  /// A user's name for each of their requests that is being handled.
  std::multiset<std::string> handling_;
};

}  // namespace sluice::server
