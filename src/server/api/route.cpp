#include "server/api/route.h"

namespace sluice::server {
namespace {

Result<> show_openapi(ApiCall& call) {
  constexpr std::string_view text =
#include "server/openapi.inc"
      ;
  return call.respond(
      {.headers = {{"Content-Type", "application/yaml"}}, .body = std::string(text)});
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> list{
        {"GET", "/openapi.yaml", "openapi", show_openapi, Body::None, RouteAccess::Anyone}};
    for (const auto& more :
         {audit_routes(), cluster_routes(), group_routes(), mcp_routes(), produce_routes(),
          read_routes(), record_routes(), replay_routes(), schema_routes(), search_routes(),
          session_routes(), token_routes(), upload_routes(), user_routes()}) {
      list.insert(list.end(), more.begin(), more.end());
    }
    return list;
  }();
  return all;
}

}  // namespace sluice::server
