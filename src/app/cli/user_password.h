#pragma once

#include <string>

#include "sluice/result.h"

namespace sluice::cli {

/// A new password from standard input. A terminal is asked twice, with no echo. A pipe or a file
/// has to hold one line, in UTF-8 or with a byte order mark, and blanks at its end do not count.
Result<std::string> read_new_password();

}  // namespace sluice::cli
