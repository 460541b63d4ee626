#pragma once

#include <string>

#include "base/bytes.h"
#include "base/result.h"

namespace sluice {

/// The most that `read_file` takes, so that a wrong path cannot fill the memory.
inline constexpr std::size_t max_file_size = 64 * mib;

/// All the bytes of a small file, a pipe or a process substitution. An error names the path.
Result<std::string> read_file(const std::string& path);

/// `bytes` as UTF-8 with LF line ends and no byte order mark, whether they were saved as UTF-8,
/// UTF-16, UTF-32 or Windows-1252 (which covers Latin-1), and with LF, CRLF or CR.
std::string decode_text(Bytes bytes);

/// `read_file`, then `decode_text`.
Result<std::string> read_text_file(const std::string& path);

/// Appends the UTF-8 form of a code point.
void append_code_point(std::string& out, char32_t code_point);

/// UTF-16 code units as UTF-8. A lone surrogate becomes U+FFFD.
std::string utf16_to_utf8(std::u16string_view units);

}  // namespace sluice
