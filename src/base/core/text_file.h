#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/core/bytes.h"
#include "sluice/result.h"

namespace sluice {

/// The most that `read_file` takes, so that a wrong path cannot fill the memory.
inline constexpr std::size_t max_file_size = 64 * mib;

/// The failure to open or read a file, from the `errno` that it left.
std::unexpected<Error> unreadable(std::string_view name, int code);

/// All the bytes of a small file, a pipe or a process substitution. An error names the path.
Result<std::string> read_file(const std::string& path);

inline constexpr Bytes utf8_mark = "\xEF\xBB\xBF";

/// The encoding that a byte order mark at the start of `bytes` names, if there is one.
std::optional<std::string> marked_encoding(Bytes bytes);

/// Turns text into UTF-8 piece by piece: UTF-16 and UTF-32 with simdutf, and any other encoding
/// with the system's iconv. Not thread-safe.
class TextDecoder {
 public:
  /// `encoding` is a name that `iconv -l` lists.
  static Result<TextDecoder> open(const std::string& encoding);

  /// Moves whole characters from the front of `bytes` to `out`. False when it stops at bytes that
  /// the encoding lacks, or at half a character that is `last` in the text.
  bool convert(Bytes& bytes, std::string& out, bool last) { return convert_(bytes, out, last); }

 private:
  using Convert = std::function<bool(Bytes&, std::string&, bool)>;

  explicit TextDecoder(Convert convert) : convert_(std::move(convert)) {}

  Convert convert_;
};

/// `bytes` as UTF-8, without a byte order mark. They are in the encoding that the mark names, or
/// else in `encoding`. Other bytes, and a NUL, are refused by their line.
Result<std::string> to_utf8(Bytes bytes, const std::string& encoding = "UTF-8");

/// `to_utf8`, with LF for each CRLF or CR.
Result<std::string> decode_text(Bytes bytes);

/// `read_file`, then `decode_text`.
Result<std::string> read_text_file(const std::string& path);

}  // namespace sluice
