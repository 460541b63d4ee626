#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "sluice/result.h"

struct sqlite3;
struct sqlite3_stmt;

namespace sluice::store {

/// Bytes for a BLOB column.
struct Blob {
  std::string_view bytes;
};

/// The value of a statement's `?` parameter. It borrows the text that it is given.
struct SqlValue {
  // NOLINTBEGIN(google-explicit-constructor): so that a list of values reads as one.
  SqlValue(std::nullopt_t /*null*/) {}
  SqlValue(Blob blob) : held(blob) {}
  template <std::integral T>
  SqlValue(T number) : held(static_cast<std::int64_t>(number)) {}
  template <std::convertible_to<std::string_view> T>
  SqlValue(const T& text) : held(std::string_view(text)) {}
  template <typename T>
  SqlValue(const std::optional<T>& maybe)
      : SqlValue(maybe ? SqlValue(*maybe) : SqlValue(std::nullopt)) {}
  // NOLINTEND(google-explicit-constructor)

  std::variant<std::monostate, std::int64_t, std::string_view, Blob> held;
};

using SqlValues = std::initializer_list<SqlValue>;

/// A row of a result, which is valid only within the callback that gets it. Columns count from 0.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  /// 0 for NULL.
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::optional<std::int64_t> maybe_integer(int column) const;
  /// Text or a blob. Empty for NULL.
  [[nodiscard]] std::string text(int column) const;
  [[nodiscard]] std::optional<std::string> maybe_text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

/// A connection to SQLite, for one thread at a time. It keeps each statement prepared, so `sql` is
/// always a fixed text, with a `?` for each value. Every failure is `Fault::Io`, a broken
/// constraint too: to refuse a duplicate, look for it first in the same transaction.
class SqlConnection {
 public:
  /// The file has to exist. `patience` is how long to wait for another process's lock.
  static Result<std::unique_ptr<SqlConnection>> open(const std::string& path,
                                                     std::chrono::milliseconds patience);
  SqlConnection(sqlite3* handle, std::chrono::milliseconds patience);
  SqlConnection(const SqlConnection&) = delete;
  SqlConnection& operator=(const SqlConnection&) = delete;
  ~SqlConnection();

  /// Runs one statement, and gives the number of rows that it changed.
  Result<std::int64_t> run(std::string_view sql, SqlValues values = {});
  /// Runs an INSERT, and gives the new row's id.
  Result<std::int64_t> insert(std::string_view sql, SqlValues values = {});
  /// Runs any number of statements, once.
  Result<> script(std::string_view sql);

  /// Lets SQL call `function` by `name`, with one text.
  Result<> define(const char* name, std::string (*function)(std::string_view));

  /// Gives `take` each row, until it returns false. It must not run the same `sql` itself.
  Result<> each(std::string_view sql, SqlValues values,
                const std::function<bool(const Row&)>& take);

  /// What `make` makes of each row.
  template <typename Make, typename T = std::invoke_result_t<Make, const Row&>>
  Result<std::vector<T>> all(std::string_view sql, SqlValues values, const Make& make) {
    std::vector<T> made;
    SLUICE_TRY(each(sql, values, [&](const Row& row) {
      made.push_back(make(row));
      return true;
    }));
    return made;
  }

  /// What `make` makes of the first row, if there is one.
  template <typename Make, typename T = std::invoke_result_t<Make, const Row&>>
  Result<std::optional<T>> first(std::string_view sql, SqlValues values, const Make& make) {
    std::optional<T> made;
    SLUICE_TRY(each(sql, values, [&](const Row& row) {
      made = make(row);
      return false;
    }));
    return made;
  }

  /// The first column of the first row. 0 for NULL, or when there is no row.
  Result<std::int64_t> number(std::string_view sql, SqlValues values = {});

  /// Runs `work` under the write lock. Its changes are kept only if this succeeds.
  Result<> transaction(const std::function<Result<>()>& work);
  [[nodiscard]] bool in_transaction() const;
  /// Whether the last failure was of a file that is damaged, or is no database.
  [[nodiscard]] bool met_damage() const;

 private:
  static int wait_for_lock(void* connection, int tries);
  Result<sqlite3_stmt*> prepared(std::string_view sql);
  [[nodiscard]] std::unexpected<Error> failure() const;

  sqlite3* handle_;
  std::chrono::milliseconds patience_;
  std::chrono::steady_clock::time_point waiting_since_;
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
};

}  // namespace sluice::store
