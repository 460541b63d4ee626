#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/filter/escapes.h"
#include "engine/index/word_edges.h"

namespace sluice::index {

/// The hash of a case-folded word. Indexes on disk hold these, so a change to which tokens a text
/// has needs a new `format_version`.
using WordToken = std::uint32_t;

/// Turns texts into tokens. A text has one for each word, and one for each short chain of three
/// words, such as `10.0.7` or `2026-01-31`, whose parts are too common to rule anything out.
/// It leaves out most tokens that it has given before. For one thread.
class WordReader {
 public:
  /// Whether a number also gives the words of its plain spelling.
  enum class Numbers { AsWritten, AlsoPlain };

  /// Adds all that a filter could find in a key, a value or a header: the words at each level of
  /// JSON escapes.
  void add_stored(std::string_view text);

  /// Adds just the words of `text` as it is written.
  void add_written(std::string_view text);

  /// The tokens of the texts since the last call. The view ends with the next.
  std::span<const WordToken> take(Numbers numbers = Numbers::AlsoPlain);

  /// From now on it gives earlier tokens again.
  void forget() { recent_.fill(0); }

 private:
  void add_words();
  void add_chains();
  void add_numbers();
  void add_number(std::size_t within);
  void add(WordToken token);

  /// The texts, with a space after each. Characters beyond ASCII are folded, or are spaces if they
  /// are in no word.
  std::string folded_;
  WordEdges words_;
  /// A byte of each word that has too many for a number's plain spelling.
  std::vector<std::uint32_t> long_words_;
  filter::Unescaper readings_;
  std::vector<WordToken> tokens_;
  std::size_t count_ = 0;
  /// By a token's first bits. No token is 0.
  std::array<WordToken, 4096> recent_{};
};

/// What a text has if it holds `words`, bounded as whole words.
std::vector<WordToken> tokens_of_words(std::string_view words);

/// What a text has if a value in it equals `value`: as text in any case, or as a number.
std::vector<WordToken> tokens_of_value(std::string_view value);

}  // namespace sluice::index
