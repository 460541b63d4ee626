#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "text/folded_search.h"
#include "text/sieve.h"

namespace sluice::filter {

// Searches of a batch's undivided bytes. `find` gives a place that is before the end of the first
// occurrence, or the size of the bytes when there is none. It may stop where there is no
// occurrence. They are immutable.

/// Looks for exact bytes.
class StoredBytesSearch {
 public:
  /// `bytes` is not empty.
  explicit StoredBytesSearch(Bytes bytes);

  [[nodiscard]] std::size_t find(Bytes stored) const;

 private:
  std::string tail_;
  text::Sieve sieve_;
};

/// Looks for a text in any case, with any of its characters written as JSON escapes.
class StoredTextSearch {
 public:
  /// `literal` is valid UTF-8 and not empty. It has no U+FFFD, which can stand for other bytes.
  explicit StoredTextSearch(std::string_view literal);

  [[nodiscard]] std::size_t find(Bytes stored) const;

 private:
  [[nodiscard]] std::size_t find_escaped(Bytes stored, std::size_t from, std::size_t to) const;

  std::u32string folded_;
  text::FoldedSearch plain_;
  /// Stop at `\u` escapes that may be of a character of the literal.
  std::vector<text::Sieve> unicode_escapes_;
  /// Stop at escapes such as `\"` that have the same neighbours as in the literal.
  std::vector<text::Sieve> short_escapes_;
};

}  // namespace sluice::filter
