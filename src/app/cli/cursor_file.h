#pragma once

#include <cstddef>
#include <string>

#include "engine/query/cursor.h"

namespace sluice::cli {

/// What to give --cursor: the cursor's text, or `@FILE` when that is longer than `longest`. The
/// file is new, in the temporary folder, and only the user can read it. If it cannot be written,
/// the text is given after all.
std::string cursor_argument(const scan::Cursor& cursor, std::size_t longest);

}  // namespace sluice::cli
