#include "server/store/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "net/core/descriptor.h"
#include "server/store/database.h"
#include "server/store/migrations.h"

namespace sluice::store {
namespace {

namespace fs = std::filesystem;

constexpr std::array side_suffixes{"-wal", "-shm", "-journal"};
constexpr std::uintmax_t smallest_page = 512;

std::unexpected<Error> damaged_file(std::string_view how) {
  return fail(Fault::Corrupt,
              "the store is damaged: {}; restore it from a backup, or delete it to start again "
              "with no users",
              how);
}

bool sync_path(const fs::path& path) {
  const net::Descriptor opened(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return opened.get() >= 0 && ::fsync(opened.get()) == 0;
}

}  // namespace

std::unexpected<Error> system_failure(std::string_view what, const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  return fail(Fault::Io, "cannot {} {}: {}", what, path.string(), cause);
}

Result<fs::path> file_in(const std::string& data_dir) {
  std::error_code error;
  const fs::path folder = fs::absolute(data_dir, error);
  if (error) return fail(Fault::Invalid, "the data folder has no valid name: {}", error.message());
  return folder / "sluice.db";
}

Result<bool> file_exists(const fs::path& file) {
  std::error_code error;
  // The side files come first, as another process may be making the store.
  std::string left;
  for (const char* suffix : side_suffixes) {
    if (left.empty() && fs::exists(file.string() + suffix, error)) left = suffix;
  }
  // A link to nowhere counts, and so does a path that cannot be examined: opening names the cause.
  if (fs::symlink_status(file, error).type() != fs::file_type::not_found) return true;
  if (left.empty()) return false;
  return fail(Fault::Corrupt,
              "{0}: the store is damaged: the file is missing, though {1}{2} is there; restore it "
              "from a backup, or delete {1}-* to start again with no users",
              file.string(), file.filename().string(), left);
}

Result<std::unique_ptr<SqlConnection>> open_file(const fs::path& file) {
  std::error_code ignored;
  const bool has_log = fs::exists(file.string() + "-wal", ignored);
  const std::uintmax_t size = fs::file_size(file, ignored);
  // SQLite would take it for a new database, and delete its log.
  if (size == 0) return damaged_file("the file is empty");
  if (size < smallest_page) return damaged_file("the file is cut short, or is not a Sluice store");

  auto connection = SLUICE_TRY(SqlConnection::open(file, lock_patience));
  const auto format = format_of(*connection, migrations().size());
  if (!format && connection->met_damage())
    return fail(Fault::Corrupt, "{}", format.error().message);
  if (SLUICE_TRY(format) == 0) return damaged_file("the file has no tables");
  // SQLite notices only missing pages. A page that a full disk cut is whole in the log.
  const auto page = static_cast<std::uintmax_t>(SLUICE_TRY(connection->number("PRAGMA page_size")));
  if (!has_log && size % std::max(page, smallest_page) != 0)
    return damaged_file("the file is cut short");
  return connection;
}

Result<std::unique_ptr<DraftFile>> DraftFile::make(const fs::path& target) {
  // Its mode is 0600, which SQLite gives its side files too.
  std::string path = target.string() + ".partial-XXXXXX";
  const net::Descriptor made(::mkostemp(path.data(), O_CLOEXEC));
  if (made.get() < 0) return system_failure("make", target);
  return std::make_unique<DraftFile>(std::move(path), target);
}

DraftFile::DraftFile(std::string path, fs::path target)
    : path_(std::move(path)), target_(std::move(target)) {}

DraftFile::~DraftFile() {
  ::unlink(path_.c_str());
  for (const char* suffix : side_suffixes) ::unlink((path_ + suffix).c_str());
}

Result<> DraftFile::publish() {
  if (!sync_path(path_)) return system_failure("write", target_);
  // Some file systems, such as NFS, lack RENAME_NOREPLACE, and there a hard link does the same.
  if (::renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target_.c_str(), RENAME_NOREPLACE) != 0 &&
      ::link(path_.c_str(), target_.c_str()) != 0) {
    return system_failure("make", target_);
  }
  // A folder that can be written but not read cannot be synced.
  std::ignore = sync_path(target_.parent_path());
  return {};
}

}  // namespace sluice::store
