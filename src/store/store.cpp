#include "store/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "net/descriptor.h"
#include "store/database.h"
#include "store/migrations.h"

namespace sluice::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_name = "sluice.db";

// Deleted searches and hashes are overwritten, and a log that grew in a rush shrinks again.
constexpr std::string_view writer_settings = R"sql(
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
PRAGMA journal_size_limit = 16777216;
)sql";

std::unexpected<Error> system_failure(std::string_view what, const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  return fail(Fault::Io, "cannot {} {}: {}", what, path.string(), cause);
}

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

/// SQLite gives its side files the same mode. A file that exists is never opened here, as closing
/// it would drop this process's locks on it.
Result<> make_file(const fs::path& path) {
  const net::Descriptor made(
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (made.get() < 0 && errno != EEXIST) return system_failure("make", path);
  return {};
}

Result<std::unique_ptr<Connection>> open_writer(const fs::path& path) {
  // SQLite takes a file of one byte for an empty one.
  if (std::error_code ignored; fs::file_size(path, ignored) == 1)
    return fail(Fault::Corrupt, "the file is damaged, or is not a Sluice store");
  auto writer = SLUICE_TRY(Connection::open(path, lock_patience));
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
  // An absolute path is never taken for one of SQLite's "file:" addresses.
  std::error_code error;
  const fs::path folder = (fs::absolute(data_dir, error) / "").parent_path();
  if (error) return fail(Fault::Invalid, "the data folder has no valid name: {}", error.message());
  const fs::path path = folder / file_name;

  const net::Descriptor lock = SLUICE_TRY(enter(folder));
  SLUICE_TRY(make_file(path));
  auto writer = open_writer(path);
  if (!writer) return fail(writer.error().within(path.string()));
  return std::make_shared<Store>(std::make_unique<Database>(path, *std::move(writer)));
}

Result<std::shared_ptr<Store>> Store::open_existing(const std::string& data_dir) {
  const fs::path path = fs::path(data_dir) / file_name;
  if (std::error_code error; !fs::exists(path, error) && !error)
    return fail(Fault::NotFound, "there is no store at {}", path.string());
  return open(data_dir);
}

Store::Store(std::unique_ptr<Database> database) : database_(std::move(database)) {}

Store::~Store() = default;

Result<std::int64_t> Store::record(const policy::AuditEntry& entry) {
  return database_->write([&](Connection& connection) { return add_entry(connection, entry); });
}

}  // namespace sluice::store
