#pragma once

#include <bit>
#include <string>

#include "base/bytes.h"
#include "sluice/result.h"

namespace sluice {

/// The most that `read_file` takes, so that a wrong path cannot fill the memory.
inline constexpr std::size_t max_file_size = 64 * mib;

/// The failure to open or read a file, from the `errno` that it left.
std::unexpected<Error> unreadable(std::string_view name, int code);

/// All the bytes of a small file, a pipe or a process substitution. An error names the path.
Result<std::string> read_file(const std::string& path);

inline constexpr Bytes utf8_mark = "\xEF\xBB\xBF";

/// How text was saved.
struct Encoding {
  /// 2 for UTF-16 and 4 for UTF-32. With 1, whatever is not UTF-8 is Windows-1252.
  std::size_t unit_size = 1;
  std::endian order = std::endian::big;

  /// Judges by a byte order mark, or else by the zeros in `start`.
  static Encoding of(Bytes start);

  /// For UTF-16 and UTF-32: how many of `bytes` make whole characters.
  [[nodiscard]] std::size_t whole_size(Bytes bytes) const;

  /// Line ends and byte order marks are kept.
  [[nodiscard]] std::string to_utf8(Bytes bytes) const;
};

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
