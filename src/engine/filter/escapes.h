#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "base/text/span.h"

namespace sluice::filter {

/// Takes the JSON escapes out of a text, a level at a time. The first reading decodes the strings
/// in the text, the second the strings inside those, as when a string holds JSON, and so on. An
/// escape counts only after a quote of its level, so `"C:\\new"` never gains a line break. The text
/// need not be valid JSON. It reuses its memory, and is for one thread.
///
///     for (readings.start(text); readings.next();) search(readings.text());
class Unescaper {
 public:
  /// Highlighting keeps `origin`, and takes a text that may have been cut from within a string.
  enum class Use { Searching, Highlighting };

  explicit Unescaper(Use use = Use::Searching) : use_(use) {}

  /// `text` is valid UTF-8, and has to last until the readings end.
  void start(std::string_view text);

  /// Goes on to the next reading. False when no escape is left to decode.
  bool next();

  /// The current reading, with U+FFFD for a lone surrogate.
  [[nodiscard]] std::string_view text() const { return text_; }

  /// For a place in the current reading, or its end, the place in the text that it came from.
  [[nodiscard]] std::size_t origin(std::size_t at) const { return origins_[at]; }

 private:
  void decode(text::Span span, bool in_string);
  /// Moves the bytes of the current reading up to `end` into the next.
  void copy_to(std::size_t end);

  const Use use_;
  bool first_ = true;
  std::string_view text_;
  /// The parts of `text_` that may have strings with escapes in them.
  std::vector<text::Span> spans_;
  std::vector<std::size_t> origins_;
  std::string held_;

  // The reading that is being made.
  std::size_t copied_ = 0;
  std::string next_;
  std::vector<text::Span> next_spans_;
  std::vector<std::size_t> next_origins_;
};

/// Whether `bytes` may spell an ASCII letter, a digit or the like with an escape.
bool may_escape_ascii(Bytes bytes);

}  // namespace sluice::filter
