#include "server/store/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "net/core/descriptor.h"
#include "server/store/database.h"
#include "server/store/file.h"
#include "server/store/migrations.h"

namespace sluice::store {
namespace {

namespace fs = std::filesystem;

// Deleted searches and hashes are overwritten, and a log that grew in a rush shrinks again.
constexpr std::string_view writer_settings = R"sql(
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
PRAGMA journal_size_limit = 16777216;
)sql";

/// Makes the folder if need be, and locks it against other openers until the result is closed.
/// SQLite does not wait for a rival when it switches a new file to WAL mode.
Result<net::Descriptor> enter(const fs::path& folder) {
  std::error_code ignored;  // The next step fails too, and names the cause.
  fs::create_directories(folder.parent_path(), ignored);
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    return system_failure("make the data folder", folder);
  net::Descriptor held(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (held.get() < 0) return system_failure("open the data folder", folder);
  if (::access(folder.c_str(), W_OK) != 0)
    return system_failure("write to the data folder", folder);
  while (::flock(held.get(), LOCK_EX) != 0) {
    if (errno != EINTR) return system_failure("lock the data folder", folder);
  }
  return held;
}

/// Creates the store under a temporary name, so that an interruption leaves none, not an empty one.
Result<> make_file(const fs::path& path) {
  const auto draft = SLUICE_TRY(DraftFile::make(path));
  auto connection = SLUICE_TRY(SqlConnection::open(draft->path(), lock_patience));
  SLUICE_TRY(connection->script("PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = OFF"));
  SLUICE_TRY(migrate(*connection, migrations()));
  connection.reset();
  return draft->publish();
}

Result<std::unique_ptr<SqlConnection>> open_writer(const fs::path& path, bool exists) {
  if (!exists) SLUICE_TRY(make_file(path));
  auto writer = SLUICE_TRY(open_file(path));
  SLUICE_TRY(writer->script("PRAGMA synchronous = FULL; PRAGMA foreign_keys = OFF"));
  SLUICE_TRY(migrate(*writer, migrations()));
  const auto mode = SLUICE_TRY(
      writer->first("PRAGMA journal_mode = WAL", {}, [](const Row& row) { return row.text(0); }));
  if (mode != "wal") return fail(Fault::Io, "its file system cannot hold SQLite's write-ahead log");
  SLUICE_TRY(writer->script(writer_settings));
  // The first read makes the log, and shows whether the trail's end is there.
  SLUICE_TRY(writer->number("SELECT max(id) FROM audit"));
  return writer;
}

}  // namespace

Result<std::shared_ptr<Store>> Store::open(const std::string& data_dir) {
  const fs::path path = SLUICE_TRY(file_in(data_dir));
  const net::Descriptor lock = SLUICE_TRY(enter(path.parent_path()));
  auto writer = open_writer(path, SLUICE_TRY(file_exists(path)));
  if (!writer) return fail(writer.error().within(path.string()));
  return std::make_shared<Store>(std::make_unique<Database>(path, *std::move(writer)));
}

Result<std::shared_ptr<Store>> Store::open_existing(const std::string& data_dir) {
  const fs::path path = SLUICE_TRY(file_in(data_dir));
  if (!SLUICE_TRY(file_exists(path)))
    return fail(Fault::NotFound, "there is no store at {}", path.string());
  return open(data_dir);
}

Store::Store(std::unique_ptr<Database> database) : database_(std::move(database)) {}

Store::~Store() = default;

Result<std::int64_t> Store::record(const access::AuditEntry& entry) {
  return database_->write([&](SqlConnection& connection) { return add_entry(connection, entry); });
}

Result<bool> peek_for_users(const std::string& data_dir) {
  const auto file = SLUICE_TRY(file_in(data_dir));
  if (!SLUICE_TRY(file_exists(file))) return false;
  const auto connection = open_file(file);
  if (!connection) return fail(connection.error().within(file.string()));
  SLUICE_TRY((*connection)->script("PRAGMA query_only = ON"));
  return SLUICE_TRY((*connection)->number("SELECT EXISTS (SELECT 1 FROM users)")) != 0;
}

}  // namespace sluice::store
