#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "server/store/connection.h"
#include "sluice/result.h"

// The store's file in its data folder. A file gets its name only once it is whole, so an empty one
// is damaged, and never new.

namespace sluice::store {

/// The absolute path of the store's file, which SQLite never takes for a "file:" address.
Result<std::filesystem::path> file_in(const std::string& data_dir);

/// Whether the file exists. `Fault::Corrupt` when it is gone and SQLite's side files are left.
Result<bool> file_exists(const std::filesystem::path& file);

/// Opens a store of this release or an older one, and changes nothing in it. It refuses a file that
/// is empty, cut short, another program's or a newer release's.
Result<std::unique_ptr<SqlConnection>> open_file(const std::filesystem::path& file);

/// A private, empty file beside `target`, which is deleted unless it is published.
class DraftFile {
 public:
  static Result<std::unique_ptr<DraftFile>> make(const std::filesystem::path& target);

  DraftFile(std::string path, std::filesystem::path target);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Syncs the file, and gives it the target's name unless that is taken. Close its connections
  /// first.
  Result<> publish();

 private:
  std::string path_;
  std::filesystem::path target_;
};

/// "cannot `what` `path`", with the cause that `errno` names.
std::unexpected<Error> system_failure(std::string_view what, const std::filesystem::path& path);

}  // namespace sluice::store
