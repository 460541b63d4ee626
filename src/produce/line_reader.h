#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text_file.h"
#include "produce/feed.h"
#include "produce/warner.h"
#include "sluice/result.h"

namespace sluice::produce {

/// One line. Its views end when the next is read.
struct Line {
  /// UTF-16 and UTF-32 have become UTF-8. Other bytes are as they were saved.
  Bytes bytes;
  /// LF, CRLF or CR, or nothing at the end of the input.
  std::string_view ending;
  /// From 1.
  std::uint64_t number = 0;
  /// A warning about its line ending, or nothing.
  std::string_view doubt;
};

/// What ends a line besides LF.
enum class Splitting {
  /// CRLF, and a lone CR for as long as the input shows no LF.
  Text,
  /// CRLF, and a lone CR if one ends the first line. Quoted cells may hold any line break.
  Rows,
  /// Nothing. Nor is anything decoded or left out.
  Binary,
};

/// Decodes a feed as `decode_text` would and splits it, holding little more than one line at a
/// time. A stream's line is handed over as soon as its end has arrived.
class LineReader {
 public:
  /// `feed` has to outlive the reader.
  LineReader(Feed& feed, Tick tick, Splitting splitting = Splitting::Text)
      : feed_(feed), tick_(std::move(tick)), splitting_(splitting) {
    if (binary()) encoding_.emplace();
  }

  /// Nothing at the end.
  Result<std::optional<Line>> next();

  /// The next line that is not blank, without its byte order mark. A line that has `significant` in
  /// it is not blank.
  Result<std::optional<Line>> next_filled(std::string_view significant = {});

  /// The line as UTF-8, until the next call. Other text is read as Windows-1252, with a warning.
  Result<std::string_view> text_of(const Line& line, Warner& warner);

 private:
  enum class LoneReturn { Undecided, EndsLine, IsText };

  [[nodiscard]] bool binary() const { return splitting_ == Splitting::Binary; }
  /// What a lone CR is, going by the input so far.
  [[nodiscard]] LoneReturn judge_return() const;
  Line take_line(std::size_t end, std::size_t ending_size, bool has_return);
  /// The size of the line ending at `at`, or nothing if that depends on what comes next.
  [[nodiscard]] std::optional<std::size_t> ending_size(std::size_t at) const;
  Result<> fill();
  Result<> decode(Bytes piece);

  Feed& feed_;
  Tick tick_;
  Splitting splitting_;
  LoneReturn lone_return_ = LoneReturn::Undecided;
  bool ended_ = false;
  std::optional<Encoding> encoding_;
  /// Only its zeros say that the input is UTF-16.
  bool guessed_ = false;
  /// Bytes that wait for the rest of their character, or for the encoding to be known.
  std::string undecoded_;
  std::string buffer_;
  /// Places in the buffer: the next line, and how far from there it has no LF and no CR.
  std::size_t start_ = 0;
  std::size_t without_feed_ = 0;
  std::size_t without_return_ = 0;
  std::uint64_t number_ = 0;
  std::string converted_;
};

}  // namespace sluice::produce
