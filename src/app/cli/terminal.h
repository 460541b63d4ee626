#pragma once

#include <cstddef>
#include <string_view>

#include "sluice/result.h"

namespace sluice::cli {

enum class StandardStream { Out = 1, Err = 2 };

bool is_terminal(StandardStream stream);

/// Whether the stream is a terminal that wants colour. Honours `NO_COLOR` and `TERM=dumb`.
bool wants_colour(StandardStream stream);

/// The terminal's width in columns, or 0 when the stream is not a terminal or does not say.
std::size_t terminal_width(StandardStream stream);

/// The width that a table on standard output has to fit: `$COLUMNS`, or else the terminal's. It is
/// 0 when that is no terminal.
std::size_t table_width();

/// Writes all of `bytes`. Fails with `Fault::Cancelled` when the reader has closed the pipe.
Result<> write_all(StandardStream stream, std::string_view bytes);

/// Prints a command's answer. A reader that has closed the pipe is no failure.
Result<> print_answer(std::string_view text);

/// Whether the stream is a pipe that its reader has closed.
bool reader_left(StandardStream stream);

/// Prints "sluice: message" on standard error, with control characters made visible.
void say(std::string_view message);

}  // namespace sluice::cli
