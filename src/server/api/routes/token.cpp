#include <ranges>

#include "base/core/strings.h"
#include "server/api/route.h"
#include "server/store/accounts.h"

namespace sluice::server {
namespace {

json::Object token_json(const store::ApiToken& token) {
  return json::Object()
      .add("id", token.id)
      .add("user", token.user)
      .add("label", token.label)
      .add("created", token.created)
      .add("expires", token.expires);
}

/// The only user whose tokens the caller may manage. Nothing for an admin, who may manage all.
std::optional<std::string> only_owner(const ApiCall& call) {
  if (call.rights().allows_everywhere(access::Permission::Admin)) return std::nullopt;
  return call.caller().name;
}

Result<> list_tokens(ApiCall& call) {
  const auto tokens = SLUICE_TRY(store::list_tokens(call.store(), only_owner(call)));
  return call.reply(json::Object().add("tokens", tokens | std::views::transform(token_json)));
}

Result<> create_token(ApiCall& call) {
  const Caller& caller = call.caller();
  auto body = SLUICE_TRY(call.body());
  store::ApiToken token{.user = body.text("user").value_or(caller.name),
                        .label = body.text("label").value_or("")};
  if (const auto valid = store::check_token_label(token.label); !valid)
    body.refuse("label", valid.error().message);
  if (const auto life = body.parsed("life", store::parse_token_life))
    token.expires = current_time() + life->count();
  SLUICE_TRY(call.check(body));

  const auto forbidden = [&](std::string member, std::string detail) {
    return call.refuse({.status = 403,
                        .code = "forbidden",
                        .detail = std::move(detail),
                        .member = std::move(member)});
  };
  if (token.user != only_owner(call).value_or(token.user))
    return forbidden("user", "a token for another user needs admin");
  if (caller.via == "token" && caller.expires &&
      (!token.expires || *token.expires > *caller.expires))
    return forbidden("life", "a token that expires cannot create one that outlives it");
  if (token.user == caller.name && !SLUICE_TRY(store::find_user(call.store(), caller.name)))
    return forbidden("", "only a stored user can have a token; `sluice user add` makes one");

  const auto made = SLUICE_TRY(store::create_token(call.store(), std::move(token), call.entry()));
  return call.reply(token_json(made.token).add("secret", made.secret), 201);
}

Result<> revoke_token(ApiCall& call) {
  const auto id = parse_integer<std::int64_t>(call.parameter("id"));
  if (!id) return fail(Fault::NotFound, "there is no such token");
  SLUICE_TRY(store::revoke_token(call.store(), *id, only_owner(call), call.entry()));
  return call.reply_empty();
}

}  // namespace

std::vector<Route> token_routes() {
  return {
      {"GET", "/tokens", "token.list", list_tokens},
      {"POST", "/tokens", "token.create", create_token, Body::Small},
      {"DELETE", "/tokens/{id}", "token.revoke", revoke_token},
  };
}

}  // namespace sluice::server
