#include "server/api/dispatcher.h"

#include <span>

#include "base/core/exhaustion.h"
#include "base/core/strings.h"
#include "base/logging/log.h"
#include "server/api/console.h"

namespace sluice::server {
namespace {

constexpr std::size_t requests_beside_reads = 24;

bool is_get_or_head(const http::HttpServerRequest& request) {
  return request.method == "GET" || request.method == "HEAD";
}

bool asks_for(const http::HttpServerRequest& request, std::string_view page) {
  return is_get_or_head(request) && request.path.size() == 1 && request.path.front() == page;
}

/// Assistants expect their endpoint at /mcp, so it is there as well as under /api/v1.
bool is_short_mcp(std::span<const std::string> path) {
  return path.size() == 1 && path.front() == "mcp";
}

std::optional<ApiCall::Parameters> fit(std::string_view pattern,
                                       std::span<const std::string> path) {
  if (pattern == "/mcp" && is_short_mcp(path)) return ApiCall::Parameters();
  const auto pieces = split(pattern.substr(1), '/');
  if (path.size() != pieces.size() + 2 || path[0] != "api" || path[1] != "v1") return std::nullopt;
  ApiCall::Parameters parameters;
  auto given = path.begin() + 2;
  for (const std::string_view piece : pieces) {
    // A name with a NUL would be another name to a C library.
    if (piece.starts_with('{') && !given->empty() && !given->contains('\0')) {
      parameters.emplace(piece.substr(1, piece.size() - 2), *given);
    } else if (piece != *given) {
      return std::nullopt;
    }
    ++given;
  }
  return parameters;
}

struct Match {
  /// Null when there is none.
  const Route* route = nullptr;
  ApiCall::Parameters parameters;
  /// With no route, the methods that the path does take.
  std::vector<std::string> methods;
};

Match match(const http::HttpServerRequest& request) {
  Match found;
  const std::string_view method =
      is_get_or_head(request) ? std::string_view("GET") : request.method;
  for (const Route& route : routes()) {
    auto parameters = fit(route.path, request.path);
    if (!parameters) continue;
    if (route.method == method) return {&route, *std::move(parameters)};
    found.methods.emplace_back(route.method);
  }
  return found;
}

http::HttpServerResponse with_usual_headers(http::HttpServerResponse response) {
  add_usual_headers(response.headers);
  return response;
}

http::HttpServerResponse no_route(const Match& found) {
  if (found.methods.empty()) {
    return Problem{.status = 404,
                   .code = "not-found",
                   .detail = "there is no such route; /api/v1/openapi.yaml lists them"}
        .response();
  }
  const std::string allowed = join(found.methods, ", ");
  auto response =
      Problem{.status = 405, .code = "method", .detail = "this route takes " + allowed}.response();
  response.headers.emplace_back("Allow", allowed);
  return response;
}

}  // namespace

Result<> Dispatcher::serve(ApiCall& call, const Route& route) try {
  SLUICE_TRY(call.identify());
  if (route.access != RouteAccess::Anyone && !call.has_caller()) {
    return call.refuse({.status = 401,
                        .code = "unauthenticated",
                        .detail = "sign in, or send a token as Authorization: Bearer"});
  }
  if (route.access == RouteAccess::Admin &&
      !call.rights().allows_everywhere(access::Permission::Admin)) {
    call.entry().details.add("needs", name_of(access::Permission::Admin));
    return fail(Fault::Denied, "you do not have admin");
  }
  if (!call.has_caller()) return route.handler(call);

  // One user's questions to a cluster that hangs must not take every handler.
  std::unique_lock lock(mutex_);
  const std::size_t most = call.setup().settings.limits.reads_per_user + requests_beside_reads;
  if (handling_.count(call.caller().name) >= most) {
    return call.refuse({.status = 429,
                        .code = "too-many",
                        .detail = formatted(
                            "you have {} requests under way, which is the most for one user", most),
                        .retry_after = std::chrono::seconds(1)});
  }
  auto place = handling_.insert(call.caller().name);
  lock.unlock();
  const auto leave = [this](auto* taken) {
    const std::scoped_lock leaving(mutex_);
    handling_.erase(*taken);
  };
  const std::unique_ptr<decltype(place), decltype(leave)> held(&place, leave);
  return route.handler(call);
} catch (const std::exception& thrown) {
  if (const auto exhaustion = current_exhaustion()) return call.refuse(Problem::of(*exhaustion));
  // An exception's text could hold record content or a secret, so only its type is reported.
  return call.refuse({.status = 500,
                      .code = "internal",
                      .detail = formatted("the server failed with {}", typeid(thrown).name())});
}

std::variant<http::BodyIntake, http::HttpServerResponse> Dispatcher::admit(
    const http::HttpServerRequest& request) {
  if (asks_for(request, "healthz")) {
    const bool stopping = state_.stopping;
    return with_usual_headers(
        {stopping ? 503 : 200, {{"Content-Type", "text/plain"}}, stopping ? "stopping\n" : "ok\n"});
  }
  if (asks_for(request, "metrics")) return http::BodyIntake{};
  const bool is_api =
      is_short_mcp(request.path) || (!request.path.empty() && request.path.front() == "api");
  if (is_get_or_head(request) && !is_api) {
    http::HttpServerResponse response = console_file(request);
    state_.metrics.count_request("console", response.status, 0);
    return with_usual_headers(std::move(response));
  }
  const Match found = match(request);
  if (found.route == nullptr) {
    http::HttpServerResponse response = no_route(found);
    state_.metrics.count_request("request", response.status, 0);
    return with_usual_headers(std::move(response));
  }
  const Body body = found.route->body;
  if (body == Body::Records)
    return http::BodyIntake{.max_body = state_.setup.load()->settings.limits.max_record_body};
  // Some clients send `{}` where nothing is needed.
  return http::BodyIntake{.upload = body == Body::Upload,
                          .max_body = body == Body::Small ? max_small_body : kib};
}

void Dispatcher::handle(http::Exchange& exchange) {
  if (asks_for(exchange.request(), "metrics")) {
    exchange.respond(with_usual_headers(state_.metrics.page(state_, exchange.request())));
    return;
  }
  const auto began = Clock::now();
  Match found = match(exchange.request());
  ApiCall call(state_, exchange, std::move(found.parameters), found.route->action);
  if (const auto served = serve(call, *found.route); !served) {
    turn_away(call, served.error());
  } else if (call.entry().began && !call.recorded()) {
    std::ignore = call.record_end();
  }
  state_.metrics.count_request(found.route->action, call.status(),
                               std::chrono::duration<double>(Clock::now() - began).count());
}

void Dispatcher::turn_away(ApiCall& call, const Error& error) {
  const Problem problem = call.problem_of(error);
  const access::AuditEntry& entry = call.entry();
  if (problem.code == "audit" && !call.trail_failed()) state_.metrics.count_audit_failure();
  if (!call.has_caller() && !anonymous_refusals_.take_allowance()) {
    anonymous_refusals_.count(entry.address, entry.action, problem.code);
  } else {
    // A second try at a trail that has just failed would only double the wait.
    const bool trail_failed = problem.code == "audit" && !entry.began;
    if (!call.recorded() && !trail_failed) std::ignore = call.record_end(error);
    const bool is_ours = problem.code == "internal" || problem.code == "audit";
    if (problem.code != "cancelled") {
      logging::warn(formatted("{} by {} from {}: {} {}{}", entry.action,
                              call.has_caller() ? call.caller().name : "a stranger", entry.address,
                              problem.status, problem.code, is_ours ? ": " + problem.detail : ""));
    }
  }
  if (call.status() == 0) std::ignore = call.respond(problem.response());
}

http::HttpServerResponse Dispatcher::refuse(const http::HttpServerRequest& request, int status,
                                            std::string_view reason) {
  Problem problem{.status = status, .detail = std::string(reason)};
  if (status == 408) problem.code = "timeout";
  if (status == 413 || status == 431) problem.code = "too-large";
  if (status == 503) {
    problem.code = "busy";
    problem.retry_after = std::chrono::seconds(1);
  }
  const Route* const route = match(request).route;
  const std::string_view action = route != nullptr ? route->action : "request";
  anonymous_refusals_.count(request.peer, action, problem.code);
  state_.metrics.count_request(action, status, 0);
  return with_usual_headers(problem.response());
}

}  // namespace sluice::server
