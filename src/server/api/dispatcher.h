#pragma once

#include <mutex>
#include <set>
#include <string>

#include "net/http/server.h"
#include "server/api/anonymous_refusals.h"
#include "server/api/route.h"
#include "server/api/state.h"

namespace sluice::server {

/// Leads each request to its route, lets only the right callers through, and answers and records
/// what a route refuses.
class Dispatcher final : public http::Service {
 public:
  explicit Dispatcher(ServerState& shared) : shared_(shared), strangers_(*shared.store) {}

  std::variant<http::BodyIntake, http::HttpServerResponse> admit(
      const http::HttpServerRequest& request) override;
  void handle(http::Exchange& exchange) override;
  http::HttpServerResponse refuse(const http::HttpServerRequest& request, int status,
                                  std::string_view reason) override;

 private:
  Result<> serve(ApiCall& call, const Route& route);
  void turn_away(ApiCall& call, const Error& error);

  ServerState& shared_;
  AnonymousRefusals strangers_;
  std::mutex mutex_;
  /// A user's name for each of their requests that is being handled.
  std::multiset<std::string> handling_;
};

}  // namespace sluice::server
