#include "server/store/backup.h"

#include <filesystem>
#include <system_error>

#include "server/store/file.h"

namespace sluice::store {
namespace {

Result<> check_copy(const std::string& path) {
  const auto copy = SLUICE_TRY(open_file(path));
  if (SLUICE_TRY(copy->number("SELECT integrity_check = 'ok' FROM pragma_integrity_check")) == 0 ||
      SLUICE_TRY(copy->number("SELECT count(*) FROM pragma_foreign_key_check")) != 0) {
    return fail(Fault::Corrupt, "the store is damaged: its copy fails SQLite's integrity check");
  }
  return {};
}

Result<> copy_store(SqlConnection& source, const std::filesystem::path& target) {
  const auto draft = SLUICE_TRY(DraftFile::make(target));
  SLUICE_TRY(source.run("VACUUM INTO ?", {draft->path()}));
  SLUICE_TRY(check_copy(draft->path()));
  return draft->publish();
}

}  // namespace

Result<> back_up(const std::string& data_dir, const std::string& target) {
  const auto file = SLUICE_TRY(file_in(data_dir));
  if (!SLUICE_TRY(file_exists(file)))
    return fail(Fault::NotFound, "there is no store at {}", file.string());
  const auto source = open_file(file);
  if (!source) return fail(source.error().within(file.string()));

  std::error_code error;
  const auto path = std::filesystem::absolute(target, error);
  if (error) return fail(Fault::Invalid, "the backup has no valid name: {}", error.message());
  if (std::filesystem::exists(std::filesystem::symlink_status(path, error)))
    return fail(Fault::Invalid, "{} exists already: name a new file for the backup", target);
  return copy_store(**source, path).transform_error([](const Error& failure) {
    return failure.within("no backup was written");
  });
}

}  // namespace sluice::store
