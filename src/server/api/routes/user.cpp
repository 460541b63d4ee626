#include <ranges>

#include "server/api/route.h"
#include "server/store/accounts.h"

namespace sluice::server {
namespace {

json::Object user_json(const store::User& user) {
  return json::Object()
      .add("name", user.name)
      .add("roles", user.roles)
      .add("hasPassword", user.password.has_value())
      .add("created", user.created);
}

std::vector<std::string> admin_roles(const ApiCall& call) {
  std::vector<std::string> names;
  for (const auto& [name, grants] : call.setup().settings.roles) {
    if (access::Rights(grants).allows_everywhere(access::Permission::Admin)) names.push_back(name);
  }
  return names;
}

/// Answers the store's `Fault::Denied` with 409: it is a clash with stored data, not a lack of
/// rights.
template <typename T>
Result<T> or_conflict(ApiCall& call, Result<T> result) {
  if (result || result.error().fault != Fault::Denied) return result;
  return call.refuse({.status = 409, .code = "conflict", .detail = result.error().message});
}

/// Reads `roles` and `password`, and finishes the body.
Result<store::UserChange> read_change(ApiCall& call, json::Members& body) {
  store::UserChange change;
  if (body.node("roles")) change.roles = body.texts("roles");
  const auto password = body.parsed("password", [](const std::string& text) {
    return store::check_password(text).transform([&] { return text; });
  });
  if (change.roles) {
    const auto known = store::check_roles(*change.roles, call.setup().settings.roles);
    if (!known) body.refuse("roles", known.error().message);
  }
  SLUICE_TRY(call.check(body));
  if (password) change.password = SLUICE_TRY(store::hash_password(*password));
  return change;
}

Result<> list_users(ApiCall& call) {
  const auto stored = SLUICE_TRY(store::list_users(call.store()));
  const auto roles = std::views::keys(call.setup().settings.roles);
  return call.reply(
      json::Object().add("users", stored | std::views::transform(user_json)).add("roles", roles));
}

Result<> add_user(ApiCall& call) {
  auto body = SLUICE_TRY(call.body());
  const std::string name = body.required_text("name");
  if (const auto valid = store::check_user_name(name); !valid)
    body.refuse("name", valid.error().message);
  const auto given = SLUICE_TRY(read_change(call, body));
  const auto user =
      SLUICE_TRY(or_conflict(call, store::add_user(call.store(), name, given, call.entry())));
  return call.reply(user_json(user), 201);
}

Result<> change_user(ApiCall& call) {
  auto body = SLUICE_TRY(call.body());
  std::optional<std::vector<std::string>> if_roles;
  if (body.node("ifRoles")) if_roles = body.texts("ifRoles");
  auto change = SLUICE_TRY(read_change(call, body));
  change.if_roles = std::move(if_roles);
  const auto user =
      SLUICE_TRY(or_conflict(call, store::change_user(call.store(), call.parameter("name"), change,
                                                      admin_roles(call), call.entry())));
  return call.reply(user_json(user));
}

Result<> remove_user(ApiCall& call) {
  SLUICE_TRY(or_conflict(call, store::remove_user(call.store(), call.parameter("name"),
                                                  admin_roles(call), call.entry())));
  return call.reply_empty();
}

}  // namespace

std::vector<Route> user_routes() {
  return {
      {"GET", "/users", "user.list", list_users, Body::None, RouteAccess::Admin},
      {"POST", "/users", "user.add", add_user, Body::Small, RouteAccess::Admin},
      {"PATCH", "/users/{name}", "user.change", change_user, Body::Small, RouteAccess::Admin},
      {"DELETE", "/users/{name}", "user.remove", remove_user, Body::None, RouteAccess::Admin},
  };
}

}  // namespace sluice::server
