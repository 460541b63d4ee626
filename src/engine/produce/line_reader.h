#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/text_file.h"
#include "engine/produce/feed.h"
#include "sluice/result.h"

namespace sluice::produce {

/// `error` as "line 7: ...".
[[nodiscard]] inline Error at_line(std::uint64_t line, const Error& error) {
  return error.within(formatted("line {}", line));
}

/// `result`, with the line's number in front of its error if it has one.
template <typename T>
Result<T> at_line(std::uint64_t line, Result<T> result) {
  if (!result) return fail(at_line(line, result.error()));
  return result;
}

/// One line of an input. Its views end when the next is read.
struct Line {
  /// Other encodings have become UTF-8. What was saved as UTF-8 still needs `check_text`.
  Bytes bytes;
  /// LF, CRLF or CR, or nothing at the end of the input.
  std::string_view ending;
  /// From 1.
  std::uint64_t number = 0;
};

enum class Splitting {
  /// LF, CRLF and CR each end a line.
  Text,
  /// Only LF ends a line, and no byte is decoded or left out.
  Binary,
};

/// Decodes a feed and splits it, holding little more than one line at a time. A stream's line is
/// handed over as soon as its end has arrived.
class LineReader {
 public:
  /// `feed` has to outlive the reader. Its text is in the encoding that a byte order mark names, or
  /// else in `encoding`, or else in UTF-8.
  LineReader(Feed& feed, Tick tick, Splitting splitting = Splitting::Text,
             std::optional<std::string> encoding = {})
      : feed_(feed),
        tick_(std::move(tick)),
        binary_(splitting == Splitting::Binary),
        started_(binary_),
        encoding_(std::move(encoding)) {}

  /// Nothing at the end.
  Result<std::optional<Line>> next();

  /// The next line that is not blank, without its byte order mark. A line that has `significant` in
  /// it is not blank.
  Result<std::optional<Line>> next_filled(std::string_view significant = {});

  /// Refuses a line that is not text, by its number.
  [[nodiscard]] Result<> check_text(const Line& line) const;

  [[nodiscard]] std::size_t longest_line() const { return feed_.longest_line(); }

 private:
  Result<> fill();

  Feed& feed_;
  Tick tick_;
  bool binary_;
  /// Whether the first bytes have come, and the encoding has been chosen by them.
  bool started_;
  bool ended_ = false;
  std::optional<std::string> encoding_;
  /// Unset for UTF-8.
  std::optional<TextDecoder> decoder_;
  /// What follows the buffer cannot be decoded.
  bool stuck_ = false;
  /// Bytes that wait for the rest of their character, or for the encoding to be known.
  std::string undecoded_;
  std::string buffer_;
  /// Places in the buffer: the next line's start, and how far it is known to have no LF, or no CR.
  std::size_t start_ = 0;
  std::size_t without_lf_ = 0;
  std::size_t without_cr_ = 0;
  std::uint64_t number_ = 0;
};

}  // namespace sluice::produce
