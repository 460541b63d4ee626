#pragma once

#include <cstddef>
#include <string>

#include "engine/query/cursor.h"

namespace sluice::cli {

/// The value to suggest for --cursor: the cursor's text, or `@FILE` when the text is longer than
/// `longest`. The file is new, in the temporary folder, and only the user can read it. If it cannot
/// be written, the result is the text.
std::string cursor_argument(const query::Cursor& cursor, std::size_t longest);

}  // namespace sluice::cli
