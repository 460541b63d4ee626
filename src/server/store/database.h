#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "access/audit_entry.h"
#include "server/store/connection.h"
#include "server/store/trail.h"
#include "sluice/result.h"

namespace sluice::store {

/// How long a write waits for another process's.
inline constexpr std::chrono::seconds lock_patience{3};

/// Transactions on the store's file, for any number of threads. Each `work` takes a
/// `SqlConnection&` and gives a `Result` of any type, which is passed on. It must not use the
/// `Database` itself.
class Database {
 public:
  /// `writer` is a connection to `path`, which is migrated and in WAL mode.
  Database(std::string path, std::unique_ptr<SqlConnection> writer);

  /// Runs `work` on one snapshot, which it cannot change. It never waits for a writer.
  template <typename Work>
  auto read(const Work& work) {
    return through(&Database::run_read, work);
  }

  /// Runs `work` alone, and returns once its changes are on disk. When it fails, none are kept.
  /// Writers share commits, so `work` may run on another's thread, and should be quick.
  template <typename Work>
  auto write(const Work& work) {
    return through(&Database::run_write, work);
  }

  /// Runs `work` as `write` does, and adds `entry` to the audit trail in the same transaction.
  /// `work` may add details to `entry`.
  template <typename Work>
  auto change(const access::AuditEntry& entry, const Work& work) {
    return write([&](SqlConnection& connection) -> std::invoke_result_t<Work, SqlConnection&> {
      auto result = work(connection);
      if (result) SLUICE_TRY(add_entry(connection, entry));
      return result;
    });
  }

  /// Closes all idle readers but one. Those that a burst opened have small blocks all over the
  /// heap, each of which keeps a page from going back to the system.
  void close_spare_readers();

 private:
  using Job = std::function<Result<>(SqlConnection&)>;
  struct Waiting;

  template <typename Work, typename R = std::invoke_result_t<Work, SqlConnection&>>
  R through(Result<> (Database::*run)(const Job&), const Work& work) {
    std::optional<R> result;
    SLUICE_TRY((this->*run)([&](SqlConnection& connection) -> Result<> {
      if (!result.emplace(work(connection))) return fail(result->error());
      return {};
    }));
    return *std::move(result);
  }

  Result<> run_read(const Job& job);
  Result<> run_write(const Job& job);
  Result<std::unique_ptr<SqlConnection>> take_reader();
  Result<> commit(const std::vector<Waiting*>& batch);

  const std::string path_;

  std::mutex write_mutex_;
  std::condition_variable committed_;
  std::vector<Waiting*> waiting_;
  /// Set while a thread uses `writer_`.
  bool committing_ = false;
  const std::unique_ptr<SqlConnection> writer_;

  std::mutex read_mutex_;
  std::vector<std::unique_ptr<SqlConnection>> idle_readers_;
};

}  // namespace sluice::store
