#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "access/audit_entry.h"
#include "sluice/result.h"

namespace sluice::store {

class Database;

/// The SQLite file that holds users, tokens, sessions, saved searches and the audit trail. Any
/// number of threads and processes may use it. The queries are in accounts.h, searches.h and
/// trail.h.
class Store {
 public:
  /// Makes the folder and the file if need be, and migrates an older one. A file that is empty,
  /// or gone from beside its log, is refused as damaged.
  static Result<std::shared_ptr<Store>> open(const std::string& data_dir);
  /// Opens and migrates a store, and fails as `NotFound` where there is none.
  static Result<std::shared_ptr<Store>> open_existing(const std::string& data_dir);

  explicit Store(std::unique_ptr<Database> database);
  ~Store();

  /// Adds to the trail, and gives the entry's id once it is on disk.
  Result<std::int64_t> record(const access::AuditEntry& entry);

  [[nodiscard]] Database& database() { return *database_; }

 private:
  std::unique_ptr<Database> database_;
};

/// Whether the folder has a store with a user in it. Unlike `Store::open`, it neither makes nor
/// migrates one, so it is safe beside a running server of an older release. `Fault::Io` means that
/// the file could not be read, and any other fault that `Store::open` would refuse its contents.
Result<bool> peek_for_users(const std::string& data_dir);

}  // namespace sluice::store
