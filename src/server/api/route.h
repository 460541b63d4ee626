#pragma once

#include <string_view>
#include <vector>

#include "server/api/call.h"
#include "sluice/result.h"

namespace sluice::server {

/// Whom the dispatcher lets through. What depends on a cluster or a topic, the handler checks.
enum class RouteAccess { Anyone, SignedIn, Admin };

/// The request body that a route takes.
enum class Body {
  None,
  Small,    ///< Up to `max_small_body`.
  Records,  ///< Up to `ServerLimits::max_record_body`.
  Upload,   ///< The handler receives it.
};

inline constexpr std::size_t max_small_body = mib;

/// An operation of the OpenAPI file. A test holds the two lists equal.
struct Route {
  std::string_view method;
  /// Below /api/v1, such as "/clusters/{cluster}/topics".
  std::string_view path;
  /// Its name in the trail and in metrics, and the operation's `x-action`.
  std::string_view action;
  Result<> (*handler)(ApiCall&);
  Body body = Body::None;
  RouteAccess access = RouteAccess::SignedIn;
};

/// Every route.
const std::vector<Route>& routes();

// One for each file in routes/.
std::vector<Route> audit_routes();
std::vector<Route> cluster_routes();
std::vector<Route> group_routes();
std::vector<Route> mcp_routes();
std::vector<Route> produce_routes();
std::vector<Route> read_routes();
std::vector<Route> record_routes();
std::vector<Route> replay_routes();
std::vector<Route> schema_routes();
std::vector<Route> search_routes();
std::vector<Route> session_routes();
std::vector<Route> token_routes();
std::vector<Route> upload_routes();
std::vector<Route> user_routes();

}  // namespace sluice::server
