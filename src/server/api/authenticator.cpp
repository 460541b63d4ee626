#include "server/api/authenticator.h"

#include <algorithm>

#include "base/core/strings.h"
#include "base/logging/log.h"
#include "server/api/browser_headers.h"
#include "server/store/accounts.h"

namespace sluice::server {
namespace {

std::unexpected<Problem> unauthenticated(std::string detail) {
  return std::unexpected(
      Problem{.status = 401, .code = "unauthenticated", .detail = std::move(detail)});
}

std::unexpected<Problem> cross_site(std::string detail) {
  return std::unexpected(Problem{.status = 403, .code = "cross-site", .detail = std::move(detail)});
}

std::unexpected<Problem> from_another_site() {
  return cross_site(
      "the request comes from another site's page; behind a reverse proxy, set server.public_url");
}

template <typename T>
std::expected<T, Problem> from_store(Result<T> result) {
  return std::move(result).transform_error(Problem::of);
}

Caller caller_of(store::User user, std::string via, const Setup& setup) {
  access::Rights rights(setup.settings.roles, user.roles);
  return {.name = std::move(user.name),
          .via = std::move(via),
          .roles = std::move(user.roles),
          .rights = std::move(rights)};
}

Caller anonymous_caller() {
  using enum access::Permission;
  const access::Grant grant{.allow = {Read, Write, Export, AuditRead}};
  return {.name = std::string(store::anonymous_name),
          .via = "anonymous",
          .rights = access::Rights(std::vector{grant})};
}

std::optional<std::string_view> bearer_token(const http::HttpServerRequest& request) {
  const std::string_view value = request.header("authorization").value_or("");
  const std::string_view scheme = value.substr(0, value.find(' '));
  if (ascii_lower(scheme) != "bearer") return std::nullopt;
  return trim(value.substr(scheme.size()));
}

/// A reverse proxy on the same machine connects from loopback, whoever its client is.
bool is_forwarded(const http::HttpServerRequest& request) {
  const auto has = [&](const char* name) { return request.header(name).has_value(); };
  return has("forwarded") || has("x-forwarded-for") || has("x-forwarded-host") ||
         has("x-real-ip") || has("via");
}

bool vouches(const TrustedProxy& proxy, const http::HttpServerRequest& request) {
  return !request.header(proxy.header).value_or("").empty() &&
         std::ranges::any_of(proxy.from,
                             [&](const net::Network& block) { return block.holds(request.peer); });
}

}  // namespace

AuthResult Authenticator::by_credentials(const http::HttpServerRequest& request,
                                         const Setup& setup) const {
  const auto& proxy = setup.settings.sign_in.proxy;
  const bool vouched = proxy && vouches(*proxy, request);
  // A proxy may pass on a token of its own.
  const auto token = bearer_token(request);
  if (token && (!vouched || token->starts_with(store::token_prefix)))
    return by_token(*token, setup);
  if (vouched) return by_proxy(request, setup);
  // A session that has ended is never anonymous, or its running read would carry on.
  if (const auto id = session_id(request)) return by_session(*id, setup);
  if (!loopback_ || proxy || request.header("authorization")) return std::nullopt;
  return if_no_users(request, setup);
}

AuthResult Authenticator::by_session(std::string_view id, const Setup& setup) const {
  auto owner = SLUICE_TRY(from_store(store::find_session(store_, id, current_time())));
  if (!owner) return std::nullopt;
  Caller caller = caller_of(std::move(owner->user), "session", setup);
  caller.expires = owner->expires;
  // Made from the id, so it outlasts a restart and is stored nowhere.
  caller.csrf = store::digest("csrf", id);
  caller.session = id;
  return caller;
}

AuthResult Authenticator::by_token(std::string_view token, const Setup& setup) const {
  auto owner = SLUICE_TRY(from_store(store::find_token(store_, token, current_time())));
  if (!owner) return unauthenticated("the token is wrong, has expired or was revoked");
  Caller caller = caller_of(std::move(owner->user), "token", setup);
  caller.expires = owner->expires;
  return caller;
}

AuthResult Authenticator::by_proxy(const http::HttpServerRequest& request,
                                   const Setup& setup) const {
  const TrustedProxy& proxy = *setup.settings.sign_in.proxy;
  // Of two, one came from the client, and nothing says which.
  if (std::ranges::count(request.headers, proxy.header, &http::Pairs::value_type::first) > 1)
    return unauthenticated("the proxy names more than one user");
  const std::string name(*request.header(proxy.header));
  if (const auto valid = store::check_user_name(name); !valid)
    return unauthenticated(valid.error().within("the proxy's header").message);
  const auto stored = SLUICE_TRY(from_store(store::find_user(store_, name)));
  Caller caller = caller_of(
      stored.value_or(store::User{.name = name, .roles = proxy.default_roles}), "proxy", setup);
  caller.csrf = store::digest(name, proxy_csrf_key_);
  return caller;
}

AuthResult Authenticator::if_no_users(const http::HttpServerRequest& request,
                                      const Setup& setup) const {
  if (SLUICE_TRY(from_store(store::ever_had_users(store_)))) return std::nullopt;
  if (is_forwarded(request))
    return cross_site("a server with no users does not answer through a reverse proxy: add a user");
  if (!names_loopback(request))
    return cross_site("a server with no users answers only as localhost or a loopback address");
  if (has_foreign_origin(request, setup.settings)) return from_another_site();
  return anonymous_caller();
}

Result<std::unique_ptr<Authenticator>> Authenticator::open(store::Store& store, const Setup& setup,
                                                           bool loopback) {
  if (!loopback && !setup.settings.sign_in.proxy && !SLUICE_TRY(store::has_users(store))) {
    return fail(Fault::Invalid,
                "there is no way to sign in, so the server listens only on loopback; add a user "
                "with `sluice user add NAME --role ROLE --config FILE`, or set "
                "server.sign_in.proxy");
  }
  if (!setup.settings.sign_in.proxy && !SLUICE_TRY(store::has_users(store)) &&
      SLUICE_TRY(store::ever_had_users(store))) {
    logging::warn("every user was removed, so nobody can sign in; add one with `sluice user add`");
  }
  return std::unique_ptr<Authenticator>(new Authenticator(store, loopback));
}

AuthResult Authenticator::identify(const http::HttpServerRequest& request,
                                   const Setup& setup) const {
  auto caller = SLUICE_TRY(by_credentials(request, setup));
  // A bearer token needs no CSRF check, as no browser adds one on its own.
  if (request.method == "GET" || request.method == "HEAD" || (caller && caller->via == "token"))
    return caller;
  if (has_foreign_origin(request, setup.settings) || fetched_by_another_site(request))
    return from_another_site();
  if (caller && caller->csrf &&
      !store::same_secret(*caller->csrf, request.header("x-csrf-token").value_or("")))
    return cross_site("X-CSRF-Token is missing or wrong; GET /api/v1/session gives it");
  return caller;
}

}  // namespace sluice::server
