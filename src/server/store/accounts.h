#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "access/audit_entry.h"
#include "access/rights.h"
#include "base/core/timestamp.h"
#include "server/store/accounts_secrets.h"
#include "server/store/store.h"
#include "sluice/result.h"

// Users, their tokens and their sessions. Any thread may call these. A function that takes an
// `entry` adds its details to it, and keeps the change and the entry together, or neither.
// `Fault::Denied` is a clash with what is stored, and `Fault::Io` is a failure of the store.

namespace sluice::store {

/// The one caller of a server that has never had a user.
inline constexpr std::string_view anonymous_name = "anonymous";
/// The start of every token, by which people and secret scanners can recognise one.
inline constexpr std::string_view token_prefix = "sluice_";

struct User {
  std::string name;
  /// Sorted.
  std::vector<std::string> roles;
  std::optional<PasswordHash> password;
  Timestamp created = 0;
};

/// What is unset stays as it is.
struct UserChange {
  std::optional<std::vector<std::string>> roles;
  /// A new password ends the user's sessions.
  std::optional<PasswordHash> password;
  /// `change_user` is refused unless the user has exactly these roles, in any order.
  std::optional<std::vector<std::string>> if_roles;
};

struct ApiToken {
  std::int64_t id = 0;
  std::string user;
  std::string label;
  Timestamp created = 0;
  std::optional<Timestamp> expires;
};

struct NewToken {
  ApiToken token;
  std::string secret;
};

/// Whom a token or a session stands for, and until when.
struct CredentialOwner {
  User user;
  std::optional<Timestamp> expires;
};

Result<> check_user_name(std::string_view name);
/// Refuses one of `names` that `roles` lacks.
Result<> check_roles(std::span<const std::string> names, const access::Roles& roles);
Result<> check_token_label(std::string_view label);
/// A duration that is not zero.
Result<std::chrono::milliseconds> parse_token_life(std::string_view text);

Result<bool> has_users(Store& store);
/// Whether a user was ever added, even if all have been removed since.
Result<bool> ever_had_users(Store& store);
/// Sorted by name.
Result<std::vector<User>> list_users(Store& store);
Result<std::optional<User>> find_user(Store& store, std::string_view name);

/// The first user takes over the searches that were saved while there was none.
Result<User> add_user(Store& store, const std::string& name, const UserChange& given,
                      access::AuditEntry& entry);

// `change_user` and `remove_user` refuse to leave nobody with any of `vital_roles`.

Result<User> change_user(Store& store, const std::string& name, const UserChange& change,
                         std::span<const std::string> vital_roles, access::AuditEntry& entry);
/// Also removes the user's tokens, sessions and saved searches.
Result<> remove_user(Store& store, const std::string& name,
                     std::span<const std::string> vital_roles, access::AuditEntry& entry);

/// The store chooses `id` and `created`.
Result<NewToken> create_token(Store& store, ApiToken token, access::AuditEntry& entry);
/// The tokens of `owner`, or everyone's. Oldest first.
Result<std::vector<ApiToken>> list_tokens(Store& store, const std::optional<std::string>& owner);
/// With an `owner`, anyone else's token is not found.
Result<> revoke_token(Store& store, std::int64_t id, const std::optional<std::string>& owner,
                      access::AuditEntry& entry);
Result<std::optional<CredentialOwner>> find_token(Store& store, std::string_view secret,
                                                  Timestamp now);

// `start_session` and `change_own_password` take the user as they were when their password was
// checked, and are refused if the password has changed since.

/// Gives the new session's id. It ends the session `replaced`, and sweeps out the expired ones.
Result<std::string> start_session(Store& store, const User& checked, Timestamp expires,
                                  std::string_view replaced, const access::AuditEntry& entry);
/// Sets the password, and ends all the user's sessions but `kept`.
Result<> change_own_password(Store& store, const User& checked, const PasswordHash& password,
                             std::string_view kept, const access::AuditEntry& entry);

Result<> end_session(Store& store, std::string_view id, const access::AuditEntry& entry);
Result<std::optional<CredentialOwner>> find_session(Store& store, std::string_view id,
                                                    Timestamp now);

}  // namespace sluice::store
