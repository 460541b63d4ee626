#include "server/api/browser_headers.h"
#include "server/api/route.h"
#include "server/api/state.h"
#include "server/store/accounts.h"

namespace sluice::server {
namespace {

/// A digest of all that decides what a caller is shown: their grants, the clusters that those can
/// name, and the masks that can bind them. A restart leaves it as it was.
std::string access_of(const Caller& caller, const ServerSettings& settings) {
  json::Object all;
  for (const std::string& role : caller.roles) {
    const auto found = settings.roles.find(role);
    if (found == settings.roles.end()) continue;
    for (const access::Grant& grant : found->second) {
      for (const auto permission : grant.allow) all.add("allow", access::name_of(permission));
      all.add("environments", grant.environments).add("clusters", grant.clusters);
      all.add("topics", grant.topics);
    }
  }
  for (const ClusterSettings& cluster : settings.clusters) {
    if (caller.rights.allows_somewhere(access::Permission::Read, cluster.place))
      all.add(cluster.place.cluster, cluster.place.environment);
  }
  if (caller.rights.allows_everywhere(access::Permission::ReadUnmasked))
    return store::digest(all.text());
  for (const mask::MaskPtr& mask : settings.masks) {
    const mask::MaskSpec& spec = mask->spec;
    all.add("clusters", spec.clusters).add("topics", spec.topics);
    for (const auto* part : {&spec.key, &spec.value})
      all.add("whole", part->whole).add("paths", part->paths).add("except", part->except);
    all.add("headers", spec.headers).add("except", spec.headers_except).add("with", spec.with);
  }
  return store::digest(all.text());
}

json::Object describe(const Caller& caller, const ServerSettings& settings) {
  std::vector<std::string_view> permissions;
  for (const access::Permission permission : access::all_permissions) {
    if (caller.rights.allows_somewhere(permission))
      permissions.push_back(access::name_of(permission));
  }
  json::Object user;
  user.add("name", caller.name).add("via", caller.via).add("roles", caller.roles);
  user.add("permissions", permissions).add("access", access_of(caller, settings));
  const auto time_left = [](Timestamp end) { return end - current_time(); };
  return json::Object()
      .add("user", user)
      .add_if("csrf", caller.csrf)
      .add_if("expires", caller.expires)
      .add_if("expiresIn", caller.expires.transform(time_left));
}

Result<> answer(ApiCall& call, const Caller* caller, const std::vector<std::string>& cookies) {
  json::Object body =
      caller ? describe(*caller, call.setup().settings) : json::Object().add("user", std::nullopt);
  http::HttpServerResponse response{.headers = {{"Content-Type", "application/json"}},
                                    .body = body.add("version", SLUICE_VERSION).text()};
  for (const std::string& cookie : cookies) response.headers.emplace_back("Set-Cookie", cookie);
  return call.respond(std::move(response));
}

std::string removal_of_cookie(const ApiCall& call) {
  return session_cookie(call.exchange().request(), call.setup().settings);
}

/// The cookie value that proves a browser once knew the user's present password. The hash's salt is
/// secret, so the value cannot be forged, nor used to test guesses.
std::string mark_of(const std::optional<store::User>& user) {
  return store::digest("browser",
                       user && user->password ? user->password->text : store::random_secret());
}

/// Whether `password` is `user`'s. Neither the answer nor its time tells whether there is a user.
Result<bool> try_password(ApiCall& call, const std::string& name,
                          const std::optional<store::User>& user, const std::string& password) {
  Throttle& throttle = call.shared().authenticator->throttle();
  // The user's own browsers are counted apart, so that no guesser can keep them out, even one who
  // shares their address behind a proxy.
  const http::HttpServerRequest& request = call.exchange().request();
  const std::string mark = mark_of(user);
  const bool familiar = store::same_secret(mark, browser_mark(request));
  const std::string& who = familiar ? mark : name;
  const std::string& where = familiar ? mark : request.peer;
  if (const auto wait = throttle.charge(who, where, Throttle::Clock::now())) {
    return call.refuse(
        {.status = 429,
         .code = "too-many",
         .detail = formatted("too many wrong passwords; try again in {} s", wait->count()),
         .retry_after = wait});
  }
  auto fits = store::password_fits(user ? user->password : std::nullopt, password);
  if (!fits || *fits) throttle.refund(who, where);
  return fits;
}

Result<> show_session(ApiCall& call) {
  if (call.has_caller()) return answer(call, &call.caller(), {});
  // A cookie that is left over would keep a browser out of a server with no users. Elsewhere it
  // stays: this answer could overtake a sign-in in another tab, and remove the new cookie.
  if (session_id(call.exchange().request()) && !SLUICE_TRY(store::has_users(call.store())))
    return answer(call, nullptr, {removal_of_cookie(call)});
  return answer(call, nullptr, {});
}

Result<> sign_in(ApiCall& call) {
  auto body = SLUICE_TRY(call.body());
  const std::string name = body.required_text("name");
  const std::string password = body.required_text("password");
  SLUICE_TRY(call.check(body));

  // A name that is nobody's may be a password, typed in the wrong box.
  const auto user = SLUICE_TRY(store::find_user(call.store(), name));
  call.entry().user = user ? name : "";
  call.entry().via.clear();
  const Problem wrong{
      .status = 401, .code = "unauthenticated", .detail = "the name or the password is wrong"};
  if (!SLUICE_TRY(try_password(call, name, user, password))) return call.refuse(wrong);

  const http::HttpServerRequest& request = call.exchange().request();
  const ServerSettings& settings = call.setup().settings;
  const auto life = settings.sign_in.session_life;
  call.entry().via = "session";
  const auto id = store::start_session(call.store(), *user, current_time() + life.count(),
                                       session_id(request).value_or(""), call.entry());
  if (!id) return id.error().fault == Fault::Denied ? call.refuse(wrong) : fail(id.error());

  const auto caller = call.shared().authenticator->by_session(*id, call.setup());
  if (!caller) return call.refuse(caller.error());
  if (!*caller) return call.refuse(wrong);
  return answer(call, &**caller,
                {session_cookie(request, settings, *id, life),
                 browser_cookie(request, settings, mark_of(user))});
}

Result<> sign_out(ApiCall& call) {
  if (call.caller().session.empty())
    return fail(Fault::Invalid, "only a session can sign out, and this request has none");
  SLUICE_TRY(store::end_session(call.store(), call.caller().session, call.entry()));
  return call.respond({.status = 204, .headers = {{"Set-Cookie", removal_of_cookie(call)}}});
}

Result<> change_password(ApiCall& call) {
  auto body = SLUICE_TRY(call.body());
  const std::string current = body.required_text("current");
  const std::string password = body.required_text("password");
  SLUICE_TRY(call.check(body));
  if (const auto fit = store::check_password(password); !fit)
    return call.refuse(fit.error(), "password");

  const Caller& caller = call.caller();
  const auto user = SLUICE_TRY(store::find_user(call.store(), caller.name));
  if (!user || !user->password)
    return fail(Fault::Invalid, "this user has no password to change; an admin can set one");
  // Not a 401, which would tell a client that its own credentials have ended.
  if (!SLUICE_TRY(try_password(call, caller.name, user, current))) {
    return call.refuse({.status = 403,
                        .code = "forbidden",
                        .detail = "the current password is wrong",
                        .member = "current"});
  }
  const auto hash = SLUICE_TRY(store::hash_password(password));
  SLUICE_TRY(store::change_own_password(call.store(), *user, hash, caller.session, call.entry()));
  return call.reply_empty();
}

}  // namespace

std::vector<Route> session_routes() {
  return {
      {"GET", "/session", "session.show", show_session, Body::None, RouteAccess::Anyone},
      {"POST", "/session", "sign-in", sign_in, Body::Small, RouteAccess::Anyone},
      {"DELETE", "/session", "sign-out", sign_out},
      {"PUT", "/session/password", "password.change", change_password, Body::Small},
  };
}

}  // namespace sluice::server
