#include "server/store/peek.h"

#include "server/store/file.h"

namespace sluice::store {

Result<bool> peek_for_users(const std::string& data_dir) {
  const auto file = SLUICE_TRY(file_in(data_dir));
  if (!SLUICE_TRY(file_exists(file))) return false;
  const auto connection = open_file(file);
  if (!connection) return fail(connection.error().within(file.string()));
  SLUICE_TRY((*connection)->script("PRAGMA query_only = ON"));
  return SLUICE_TRY((*connection)->number("SELECT EXISTS (SELECT 1 FROM users)")) != 0;
}

}  // namespace sluice::store
