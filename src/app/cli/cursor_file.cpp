#include "app/cli/cursor_file.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

namespace sluice::cli {

std::string cursor_argument(const query::Cursor& cursor, std::size_t longest) {
  std::string text = query::encode_cursor(cursor);
  if (text.size() <= longest) return text;
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "sluice-cursor-XXXXXX";
  const int file = no_folder ? -1 : mkstemp(path.data());
  if (file < 0) return text;
  const std::string line = text + '\n';
  const bool written = std::cmp_equal(write(file, line.data(), line.size()), line.size());
  if (close(file) == 0 && written) return '@' + path;
  unlink(path.c_str());
  return text;
}

}  // namespace sluice::cli
