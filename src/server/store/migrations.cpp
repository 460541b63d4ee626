#include "server/store/migrations.h"

#include <utility>

#include "engine/filter/condition.h"

namespace sluice::store {
namespace {

/// "Slce".
constexpr std::int64_t application_id = 0x536C6365;

// Times are milliseconds since the epoch. Ids are never reused, so an audit entry's mention of one
// stays true. The audit trail has no foreign key, as it outlives the users that it names. A
// search's owner need not be a stored user.
constexpr std::string_view schema_1 = R"sql(
CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  password_hash TEXT,
  created INTEGER NOT NULL
) STRICT;
CREATE TABLE user_roles (
  user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
  role TEXT NOT NULL,
  PRIMARY KEY (user, role)
) STRICT, WITHOUT ROWID;
CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
  hash TEXT NOT NULL UNIQUE,
  label TEXT NOT NULL,
  created INTEGER NOT NULL,
  expires INTEGER
) STRICT;
CREATE INDEX tokens_by_user ON tokens (user);
CREATE TABLE sessions (
  hash TEXT PRIMARY KEY,
  user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
  created INTEGER NOT NULL,
  expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_user ON sessions (user);
CREATE INDEX sessions_by_expiry ON sessions (expires);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time INTEGER NOT NULL,
  user TEXT,
  via TEXT,
  address TEXT,
  action TEXT NOT NULL,
  outcome TEXT NOT NULL,
  reason TEXT,
  cluster TEXT,
  topics TEXT NOT NULL, -- A JSON array
  began INTEGER,
  details TEXT NOT NULL -- A JSON object
) STRICT;
CREATE TABLE audit_copies (
  cluster TEXT NOT NULL,
  topic TEXT NOT NULL,
  last_id INTEGER NOT NULL,
  PRIMARY KEY (cluster, topic)
) STRICT, WITHOUT ROWID;
CREATE TABLE searches (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  owner TEXT NOT NULL,
  name TEXT NOT NULL,
  cluster TEXT NOT NULL,
  updated INTEGER NOT NULL,
  search TEXT NOT NULL, -- A JSON object
  view TEXT, -- A JSON object
  UNIQUE (owner, name)
) STRICT;
CREATE TRIGGER searches_leave_with_user AFTER DELETE ON users BEGIN
  DELETE FROM searches WHERE owner = old.name;
END;
)sql";

// In format 1, a condition's value ran to the end of its text, so `and` was a part of it.
constexpr std::string_view quote_values = R"sql(
UPDATE searches SET search = json_set(search, '$.conditions', json((
  SELECT json_group_array(as_one_condition(value)) FROM json_each(searches.search, '$.conditions'))))
WHERE json_valid(search) AND EXISTS (
  SELECT 1 FROM json_each(searches.search, '$.conditions') WHERE as_one_condition(value) != value);
)sql";

Result<> take_step(SqlConnection& connection, std::span<const std::string> steps,
                   std::size_t format) {
  // Another process may have got here first.
  if (SLUICE_TRY(format_of(connection, steps.size())) >= format) return {};
  SLUICE_TRY(connection.script(steps[format - 1]));
  if (SLUICE_TRY(connection.number("SELECT count(*) FROM pragma_foreign_key_check")) != 0)
    return fail(Fault::Corrupt, "a row would refer to one that does not exist");
  return connection.script(
      formatted("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, format));
}

}  // namespace

std::vector<std::string> migrations() { return {std::string(schema_1), std::string(quote_values)}; }

Result<std::size_t> format_of(SqlConnection& connection, std::size_t latest) {
  const auto id = SLUICE_TRY(connection.number("PRAGMA application_id"));
  const auto format = SLUICE_TRY(connection.number("PRAGMA user_version"));
  const auto objects = SLUICE_TRY(connection.number("SELECT count(*) FROM sqlite_schema"));
  if (id == 0 && format == 0 && objects == 0) return 0;
  if (id != application_id || format < 1)
    return fail(Fault::Invalid, "the file is another program's database, not a Sluice store");
  if (std::cmp_greater(format, latest)) {
    return fail(Fault::Unsupported,
                "the store is from a newer release of Sluice: it has format {}, and this release "
                "knows formats up to {}",
                format, latest);
  }
  return static_cast<std::size_t>(format);
}

Result<> migrate(SqlConnection& connection, std::span<const std::string> steps) {
  const std::size_t found = SLUICE_TRY(format_of(connection, steps.size()));
  if (found == steps.size()) return {};
  // This reads the whole file, which is too slow for every opening.
  if (SLUICE_TRY(connection.number("SELECT quick_check = 'ok' FROM pragma_quick_check")) == 0)
    return fail(Fault::Corrupt, "the store is damaged; restore it from a backup");
  SLUICE_TRY(connection.define("as_one_condition", filter::as_one_condition));
  for (std::size_t format = found + 1; format <= steps.size(); ++format) {
    const auto taken = connection.transaction([&] { return take_step(connection, steps, format); });
    if (!taken) return fail(taken.error().within(formatted("cannot migrate to format {}", format)));
  }
  return {};
}

}  // namespace sluice::store
