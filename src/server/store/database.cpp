#include "server/store/database.h"

#include <exception>
#include <utility>

namespace sluice::store {
namespace {

constexpr std::size_t most_idle_readers = 16;

/// An exception must not leave a transaction open, or other threads waiting for their commit.
Result<> attempt(const std::function<Result<>(SqlConnection&)>& job,
                 SqlConnection& connection) try {
  return job(connection);
} catch (const std::exception& error) {
  return fail(Fault::Io, "the store failed: {}", error.what());
}

}  // namespace

struct Database::Waiting {
  const Job* job;
  Result<> result;
  bool settled = false;
};

Database::Database(std::string path, std::unique_ptr<SqlConnection> writer)
    : path_(std::move(path)), writer_(std::move(writer)) {}

Result<std::unique_ptr<SqlConnection>> Database::take_reader() {
  if (const std::scoped_lock lock(read_mutex_); !idle_readers_.empty()) {
    auto reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    return reader;
  }
  auto reader = SLUICE_TRY(SqlConnection::open(path_, lock_patience));
  SLUICE_TRY(reader->script("PRAGMA query_only = ON; PRAGMA cache_size = -512"));
  return reader;
}

void Database::close_spare_readers() {
  const std::scoped_lock lock(read_mutex_);
  if (idle_readers_.size() > 1) idle_readers_.resize(1);
}

Result<> Database::run_read(const Job& job) {
  auto reader = SLUICE_TRY(take_reader());
  SLUICE_TRY(reader->run("BEGIN"));
  auto result = attempt(job, *reader);
  if (reader->run("ROLLBACK")) {
    const std::scoped_lock lock(read_mutex_);
    if (idle_readers_.size() < most_idle_readers) idle_readers_.push_back(std::move(reader));
  }
  return result;
}

// Whoever finds the writer free commits for all who wait, so one sync serves them all.
Result<> Database::run_write(const Job& job) {
  Waiting mine{.job = &job};
  std::unique_lock lock(write_mutex_);
  waiting_.push_back(&mine);
  committed_.wait(lock, [&] { return mine.settled || !committing_; });
  if (mine.settled) return mine.result;

  committing_ = true;
  const auto batch = std::exchange(waiting_, {});
  lock.unlock();
  const auto kept = commit(batch);
  lock.lock();
  for (Waiting* const waiting : batch) {
    // A job's own error may rest on another job's change, which is undone, so it is replaced too.
    if (!kept) waiting->result = kept;
    waiting->settled = true;
  }
  committing_ = false;
  committed_.notify_all();
  return mine.result;
}

Result<> Database::commit(const std::vector<Waiting*>& batch) {
  return writer_->transaction([&]() -> Result<> {
    for (Waiting* const waiting : batch) {
      SLUICE_TRY(writer_->run("SAVEPOINT job"));
      waiting->result = attempt(*waiting->job, *writer_);
      if (!waiting->result) {
        // Some failures, such as a full disk, undo the whole transaction.
        if (!writer_->in_transaction()) return waiting->result;
        SLUICE_TRY(writer_->run("ROLLBACK TO job"));
      }
      SLUICE_TRY(writer_->run("RELEASE job"));
    }
    return {};
  });
}

}  // namespace sluice::store
