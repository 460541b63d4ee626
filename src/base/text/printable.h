#pragma once

#include <cstddef>
#include <string>

#include "base/core/bytes.h"

namespace sluice::text {

/// Whether a terminal would act on `code_point` rather than draw it: C0, DEL, C1, the line and
/// paragraph separators, and the controls that reorder bidirectional text.
bool is_control(char32_t code_point);

/// Appends `bytes` as valid UTF-8 that is safe to show on one line of a terminal. Controls become
/// `\n`, `\r`, `\t` or `\u001b`, which keeps their meaning inside a JSON string, and ill-formed
/// bytes become U+FFFD.
void append_printable(std::string& out, Bytes bytes);

/// The terminal columns that `append_printable` fills for `bytes`.
std::size_t display_width(Bytes bytes);

/// The longest start of `bytes`, in whole characters, whose `display_width` is at most `columns`.
/// It reads no further than it has to, so it suits a huge value.
Bytes fit_width(Bytes bytes, std::size_t columns);

}  // namespace sluice::text
