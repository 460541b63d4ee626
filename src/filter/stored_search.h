#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "text/folded_search.h"
#include "text/sieve.h"

namespace sluice::filter {

/// Looks for a text in any case, with any of its characters written as JSON escapes, in a
/// batch's undivided bytes. Immutable.
class StoredTextSearch {
 public:
  /// `literal` is valid UTF-8 and not empty. It has no U+FFFD, which can stand for other bytes.
  explicit StoredTextSearch(std::string_view literal);

  /// A place that is before the end of the first occurrence, or the size of `stored` when there is
  /// none. It may stop where there is no occurrence.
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
