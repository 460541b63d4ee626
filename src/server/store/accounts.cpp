#include "server/store/accounts.h"

#include <algorithm>
#include <set>

#include "base/core/strings.h"
#include "server/store/database.h"

namespace sluice::store {
namespace {

std::string first_text(const Row& row) { return row.text(0); }

Result<std::optional<User>> load_user(SqlConnection& db, std::string_view name) {
  auto user = SLUICE_TRY(db.first("SELECT name, password_hash, created FROM users WHERE name = ?",
                                  {name}, [](const Row& row) {
                                    User found{.name = row.text(0), .created = row.integer(2)};
                                    if (auto hash = row.maybe_text(1))
                                      found.password = {*std::move(hash)};
                                    return found;
                                  }));
  if (!user) return std::nullopt;
  user->roles = SLUICE_TRY(
      db.all("SELECT role FROM user_roles JOIN users ON id = user WHERE name = ? ORDER BY role",
             {name}, first_text));
  return user;
}

Result<User> known_user(SqlConnection& db, std::string_view name) {
  auto user = SLUICE_TRY(load_user(db, name));
  if (!user) return fail(Fault::NotFound, "there is no such user");
  return *std::move(user);
}

/// The id of the user whom a change is about. The name goes into `entry` only if the user exists.
Result<std::int64_t> target_user_id(SqlConnection& db, const std::string& name,
                                    access::AuditEntry& entry) {
  const auto id = SLUICE_TRY(db.number("SELECT id FROM users WHERE name = ?", {name}));
  if (id == 0) return fail(Fault::NotFound, "there is no such user");
  entry.details.add("user", name);
  return id;
}

Result<std::int64_t> id_if_unchanged(SqlConnection& db, const User& checked) {
  const auto id =
      SLUICE_TRY(db.number("SELECT id FROM users WHERE name = ? AND password_hash = ?",
                           {checked.name, checked.password.value_or(PasswordHash()).text}));
  if (id == 0) return fail(Fault::Denied, "the password has just been changed");
  return id;
}

Result<> set_password(SqlConnection& db, std::int64_t user, const PasswordHash& password,
                      std::string_view kept_session) {
  SLUICE_TRY(db.run("UPDATE users SET password_hash = ? WHERE id = ?", {password.text, user}));
  SLUICE_TRY(
      db.run("DELETE FROM sessions WHERE user = ? AND hash != ?", {user, digest(kept_session)}));
  return {};
}

Result<User> apply_change(SqlConnection& db, std::int64_t id, const std::string& name,
                          const UserChange& change, access::AuditEntry& entry) {
  entry.details.add_if("roles", change.roles).add("setsPassword", change.password.has_value());
  if (change.password) SLUICE_TRY(set_password(db, id, *change.password, {}));
  if (change.roles) {
    SLUICE_TRY(db.run("DELETE FROM user_roles WHERE user = ?", {id}));
    for (const std::string& role : *change.roles)
      SLUICE_TRY(db.run("INSERT OR IGNORE INTO user_roles (user, role) VALUES (?, ?)", {id, role}));
  }
  return known_user(db, name);
}

Result<> check_unchanged(const User& user, const std::vector<std::string>& expected) {
  if (std::ranges::equal(user.roles, std::set(expected.begin(), expected.end()))) return {};
  return fail(Fault::Denied, "the roles of {} were changed meanwhile, to {}", user.name,
              user.roles.empty() ? "none" : join(user.roles, ", "));
}

Result<bool> anyone_has(SqlConnection& db, std::span<const std::string> roles) {
  for (const std::string& role : roles) {
    if (SLUICE_TRY(db.number("SELECT 1 FROM user_roles WHERE role = ?", {role})) != 0) return true;
  }
  return false;
}

/// Runs `work`, and fails if that leaves nobody with any of `roles`.
template <typename Work>
std::invoke_result_t<Work> keeping(SqlConnection& db, std::span<const std::string> roles,
                                   const Work& work) {
  const bool before = SLUICE_TRY(anyone_has(db, roles));
  auto result = work();
  if (result && before && !SLUICE_TRY(anyone_has(db, roles)))
    return fail(Fault::Denied, "this is the last admin; make another user an admin first");
  return result;
}

/// The owner of a token or a session. `sql` takes a secret's hash and the time, and gives a user's
/// name and an expiry.
Result<std::optional<CredentialOwner>> find_owner(Store& store, std::string_view sql,
                                                  std::string_view secret, Timestamp now) {
  return store.database().read([&](SqlConnection& db) -> Result<std::optional<CredentialOwner>> {
    auto owner = SLUICE_TRY(db.first(sql, {digest(secret), now}, [](const Row& row) {
      return CredentialOwner{.user = {.name = row.text(0)}, .expires = row.maybe_integer(1)};
    }));
    if (owner) owner->user = SLUICE_TRY(known_user(db, owner->user.name));
    return owner;
  });
}

Result<> delete_session(SqlConnection& db, std::string_view id) {
  SLUICE_TRY(db.run("DELETE FROM sessions WHERE hash = ?", {digest(id)}));
  return {};
}

}  // namespace

Result<bool> has_users(Store& store) {
  return store.database().read([](SqlConnection& db) -> Result<bool> {
    return SLUICE_TRY(db.number("SELECT EXISTS (SELECT 1 FROM users)")) != 0;
  });
}

Result<bool> ever_had_users(Store& store) {
  return store.database().read([](SqlConnection& db) -> Result<bool> {
    // SQLite keeps the highest id that it has given out.
    return SLUICE_TRY(db.number("SELECT EXISTS (SELECT 1 FROM users) OR EXISTS (SELECT 1 FROM "
                                "sqlite_sequence WHERE name = 'users' AND seq > 0)")) != 0;
  });
}

Result<std::vector<User>> list_users(Store& store) {
  return store.database().read([](SqlConnection& db) -> Result<std::vector<User>> {
    const auto names = SLUICE_TRY(db.all("SELECT name FROM users ORDER BY name", {}, first_text));
    std::vector<User> users;
    users.reserve(names.size());
    for (const std::string& name : names) users.push_back(SLUICE_TRY(known_user(db, name)));
    return users;
  });
}

Result<std::optional<User>> find_user(Store& store, std::string_view name) {
  return store.database().read([&](SqlConnection& db) { return load_user(db, name); });
}

Result<User> add_user(Store& store, const std::string& name, const UserChange& given,
                      access::AuditEntry& entry) {
  SLUICE_TRY(check_user_name(name));
  entry.details.add("user", name);
  return store.database().change(entry, [&](SqlConnection& db) -> Result<User> {
    // Names that differ only in case would pass for each other in the trail.
    const auto taken = SLUICE_TRY(
        db.first("SELECT name FROM users WHERE name = ? COLLATE NOCASE", {name}, first_text));
    if (taken) return fail(Fault::Denied, "there is already a user {}", *taken);
    const auto id = SLUICE_TRY(
        db.insert("INSERT INTO users (name, created) VALUES (?, ?)", {name, current_time()}));
    SLUICE_TRY(
        db.run("UPDATE OR IGNORE searches SET owner = (SELECT name FROM users ORDER BY id LIMIT 1) "
               "WHERE owner = ?",
               {anonymous_name}));
    return apply_change(db, id, name, given, entry);
  });
}

Result<User> change_user(Store& store, const std::string& name, const UserChange& change,
                         std::span<const std::string> vital_roles, access::AuditEntry& entry) {
  return store.database().change(entry, [&](SqlConnection& db) -> Result<User> {
    const auto id = SLUICE_TRY(target_user_id(db, name, entry));
    if (change.if_roles) {
      const User user = SLUICE_TRY(known_user(db, name));
      SLUICE_TRY(check_unchanged(user, *change.if_roles));
    }
    return keeping(db, vital_roles, [&] { return apply_change(db, id, name, change, entry); });
  });
}

Result<> remove_user(Store& store, const std::string& name,
                     std::span<const std::string> vital_roles, access::AuditEntry& entry) {
  return store.database().change(entry, [&](SqlConnection& db) -> Result<> {
    const auto id = SLUICE_TRY(target_user_id(db, name, entry));
    SLUICE_TRY(
        keeping(db, vital_roles, [&] { return db.run("DELETE FROM users WHERE id = ?", {id}); }));
    return {};
  });
}

Result<NewToken> create_token(Store& store, ApiToken token, access::AuditEntry& entry) {
  SLUICE_TRY(check_token_label(token.label));
  std::string secret = std::string(token_prefix) + random_secret();
  token.created = current_time();
  SLUICE_TRY(store.database().change(entry, [&](SqlConnection& db) -> Result<> {
    const auto user = SLUICE_TRY(target_user_id(db, token.user, entry));
    constexpr std::int64_t most_tokens = 100;
    SLUICE_TRY(db.run("DELETE FROM tokens WHERE user = ? AND expires < ?", {user, token.created}));
    if (SLUICE_TRY(db.number("SELECT count(*) FROM tokens WHERE user = ?", {user})) >= most_tokens)
      return fail(Fault::Limit, "a user may have {} tokens: revoke one first", most_tokens);
    token.id = SLUICE_TRY(
        db.insert("INSERT INTO tokens (user, hash, label, created, expires) VALUES (?, ?, ?, ?, ?)",
                  {user, digest(secret), token.label, token.created, token.expires}));
    entry.details.add("token", token.id).add_if("expires", token.expires);
    return {};
  }));
  return NewToken{.token = std::move(token), .secret = std::move(secret)};
}

Result<std::vector<ApiToken>> list_tokens(Store& store, const std::optional<std::string>& owner) {
  return store.database().read([&](SqlConnection& db) {
    return db.all(
        "SELECT tokens.id, name, label, tokens.created, expires "
        "FROM tokens JOIN users ON users.id = user WHERE name = coalesce(?, name) ORDER BY 1",
        {owner}, [](const Row& row) {
          return ApiToken{.id = row.integer(0),
                          .user = row.text(1),
                          .label = row.text(2),
                          .created = row.integer(3),
                          .expires = row.maybe_integer(4)};
        });
  });
}

Result<> revoke_token(Store& store, std::int64_t id, const std::optional<std::string>& owner,
                      access::AuditEntry& entry) {
  entry.details.add("token", id);
  return store.database().change(entry, [&](SqlConnection& db) -> Result<> {
    const auto user =
        SLUICE_TRY(db.first("SELECT name FROM tokens JOIN users ON users.id = user "
                            "WHERE tokens.id = ? AND name = coalesce(?, name)",
                            {id, owner}, first_text));
    if (!user) return fail(Fault::NotFound, "there is no such token");
    entry.details.add("user", *user);
    SLUICE_TRY(db.run("DELETE FROM tokens WHERE id = ?", {id}));
    return {};
  });
}

Result<std::optional<CredentialOwner>> find_token(Store& store, std::string_view secret,
                                                  Timestamp now) {
  return find_owner(store,
                    "SELECT name, expires FROM tokens JOIN users ON users.id = user "
                    "WHERE hash = ? AND (expires IS NULL OR expires > ?)",
                    secret, now);
}

Result<std::string> start_session(Store& store, const User& checked, Timestamp expires,
                                  std::string_view replaced, const access::AuditEntry& entry) {
  const std::string id = random_secret();
  return store.database().change(entry, [&](SqlConnection& db) -> Result<std::string> {
    const auto user = SLUICE_TRY(id_if_unchanged(db, checked));
    const Timestamp now = current_time();
    SLUICE_TRY(db.run("DELETE FROM sessions WHERE expires <= ?", {now}));
    SLUICE_TRY(delete_session(db, replaced));
    SLUICE_TRY(db.run("INSERT INTO sessions (hash, user, created, expires) VALUES (?, ?, ?, ?)",
                      {digest(id), user, now, expires}));
    return id;
  });
}

Result<> change_own_password(Store& store, const User& checked, const PasswordHash& password,
                             std::string_view kept, const access::AuditEntry& entry) {
  return store.database().change(entry, [&](SqlConnection& db) -> Result<> {
    const auto user = SLUICE_TRY(id_if_unchanged(db, checked));
    return set_password(db, user, password, kept);
  });
}

Result<> end_session(Store& store, std::string_view id, const access::AuditEntry& entry) {
  return store.database().change(entry, [&](SqlConnection& db) { return delete_session(db, id); });
}

Result<std::optional<CredentialOwner>> find_session(Store& store, std::string_view id,
                                                    Timestamp now) {
  return find_owner(
      store,
      "SELECT name, expires FROM sessions JOIN users ON id = user WHERE hash = ? AND expires > ?",
      id, now);
}

}  // namespace sluice::store
