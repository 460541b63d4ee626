#include "server/store/connection.h"

#include <sqlite3.h>

#include <system_error>
#include <thread>

#include "base/core/owned.h"

namespace sluice::store {
namespace {

void rewind(sqlite3_stmt* statement) {
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
}

/// A pointer that is never null, as SQLite would bind a null pointer as NULL.
const char* start_of(std::string_view bytes) {
  return bytes.empty() ? "" : std::to_address(bytes.begin());
}

int bind(sqlite3_stmt* statement, int index, const SqlValue& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value.held))
    return sqlite3_bind_int64(statement, index, *number);
  if (const auto* text = std::get_if<std::string_view>(&value.held)) {
    return sqlite3_bind_text64(statement, index, start_of(*text), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  if (const auto* blob = std::get_if<Blob>(&value.held)) {
    return sqlite3_bind_blob64(statement, index, start_of(blob->bytes), blob->bytes.size(),
                               SQLITE_STATIC);
  }
  return sqlite3_bind_null(statement, index);
}

}  // namespace

std::int64_t Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::optional<std::int64_t> Row::maybe_integer(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return integer(column);
}

std::string Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

std::optional<std::string> Row::maybe_text(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return text(column);
}

Result<std::unique_ptr<SqlConnection>> SqlConnection::open(const std::string& path,
                                                           std::chrono::milliseconds patience) {
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  auto connection = std::make_unique<SqlConnection>(handle, patience);
  if (code != SQLITE_OK) return connection->failure();
  if (sqlite3_db_readonly(handle, "main") != 0)
    return fail(Fault::Io, "the store's file cannot be written");
  sqlite3_busy_handler(handle, wait_for_lock, connection.get());
  return connection;
}

SqlConnection::SqlConnection(sqlite3* handle, std::chrono::milliseconds patience)
    : handle_(handle), patience_(patience) {}

SqlConnection::~SqlConnection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(handle_);
}

// SQLite's own handler backs off to 100 ms, and so can miss every gap between a busy server's
// commits.
int SqlConnection::wait_for_lock(void* connection, int tries) {
  auto& self = *static_cast<SqlConnection*>(connection);
  const auto now = std::chrono::steady_clock::now();
  if (tries == 0) self.waiting_since_ = now;
  if (now - self.waiting_since_ >= self.patience_) return 0;
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return 1;
}

std::unexpected<Error> SqlConnection::failure() const {
  switch (sqlite3_errcode(handle_)) {
    case SQLITE_BUSY:
      return fail(Fault::Io, "the store is locked by another process");
    case SQLITE_CORRUPT:
      return fail(Fault::Io, "the store is damaged; restore it from a backup");
    case SQLITE_NOTADB:
      return fail(Fault::Io, "the file is damaged, or is not a Sluice store");
    case SQLITE_FULL:
      return fail(Fault::Io, "the disk is full ({})",
                  std::make_error_code(std::errc::no_space_on_device).message());
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      return fail(Fault::Io, "the store failed: {} ({})", sqlite3_errmsg(handle_),
                  std::generic_category().message(sqlite3_system_errno(handle_)));
    default:
      return fail(Fault::Io, "the store failed: {}", sqlite3_errmsg(handle_));
  }
}

Result<sqlite3_stmt*> SqlConnection::prepared(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
  std::string text(sql);
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v3(handle_, text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement,
                         nullptr) != SQLITE_OK) {
    return failure();
  }
  return statements_[std::move(text)] = statement;
}

Result<> SqlConnection::define(const char* name, std::string (*function)(std::string_view)) {
  const auto call = [](sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    const auto* const bytes = static_cast<const char*>(sqlite3_value_blob(values[0]));
    const auto size = static_cast<std::size_t>(sqlite3_value_bytes(values[0]));
    const std::string result =
        reinterpret_cast<decltype(function)>(sqlite3_user_data(context))({bytes, size});
    sqlite3_result_text64(context, result.c_str(), result.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  };
  if (sqlite3_create_function(handle_, name, 1, SQLITE_UTF8, reinterpret_cast<void*>(function),
                              call, nullptr, nullptr) != SQLITE_OK) {
    return failure();
  }
  return {};
}

Result<> SqlConnection::each(std::string_view sql, SqlValues values,
                             const std::function<bool(const Row&)>& take) {
  const Owned<sqlite3_stmt, rewind> statement(SLUICE_TRY(prepared(sql)));
  if (std::cmp_not_equal(sqlite3_bind_parameter_count(statement.get()), values.size()))
    return fail(Fault::Io, "the store failed: a statement got the wrong number of values");
  int index = 0;
  for (const SqlValue& value : values) {
    if (bind(statement.get(), ++index, value) != SQLITE_OK) return failure();
  }
  while (true) {
    const int code = sqlite3_step(statement.get());
    if (code == SQLITE_DONE) return {};
    if (code != SQLITE_ROW) return failure();
    if (!take(Row(statement.get()))) return {};
  }
}

Result<std::int64_t> SqlConnection::run(std::string_view sql, SqlValues values) {
  SLUICE_TRY(each(sql, values, [](const Row&) { return true; }));
  return sqlite3_changes64(handle_);
}

Result<std::int64_t> SqlConnection::insert(std::string_view sql, SqlValues values) {
  if (SLUICE_TRY(run(sql, values)) == 0) return fail(Fault::Io, "the store did not take a row");
  return sqlite3_last_insert_rowid(handle_);
}

Result<> SqlConnection::script(std::string_view sql) {
  if (sqlite3_exec(handle_, std::string(sql).c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    return failure();
  return {};
}

Result<std::int64_t> SqlConnection::number(std::string_view sql, SqlValues values) {
  return SLUICE_TRY(first(sql, values, [](const Row& row) { return row.integer(0); })).value_or(0);
}

Result<> SqlConnection::transaction(const std::function<Result<>()>& work) {
  // SQLite would go on writing to a file that nobody can open any more.
  int moved = 0;
  sqlite3_file_control(handle_, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  if (moved != 0) return fail(Fault::Io, "the store's file was moved or deleted while in use");

  SLUICE_TRY(run("BEGIN IMMEDIATE"));
  const auto kept = work().and_then([&] { return run("COMMIT"); });
  if (kept) return {};
  if (in_transaction()) std::ignore = run("ROLLBACK");
  return fail(kept.error());
}

bool SqlConnection::met_damage() const {
  const int code = sqlite3_errcode(handle_);
  return code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
}

bool SqlConnection::in_transaction() const { return sqlite3_get_autocommit(handle_) == 0; }

}  // namespace sluice::store
