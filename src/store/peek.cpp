#include "store/peek.h"

#include <filesystem>

#include "store/database.h"

namespace sluice::store {

Result<bool> peek_for_users(const std::string& data_dir) {
  std::error_code error;
  const auto path = std::filesystem::absolute(data_dir, error) / "sluice.db";
  if (!error && !std::filesystem::exists(path, error) && !error) return false;
  const auto connection = SLUICE_TRY(Connection::open(path, lock_patience));
  SLUICE_TRY(connection->script("PRAGMA query_only = ON"));
  return SLUICE_TRY(connection->number("SELECT EXISTS (SELECT 1 FROM users)")) != 0;
}

}  // namespace sluice::store
