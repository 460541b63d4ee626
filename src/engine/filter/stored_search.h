#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "base/text/folded_search.h"
#include "base/text/probe_scanner.h"

namespace sluice::filter {

/// Whether `byte` is `text::any_digit`, or a character that is stored as one byte in every case
/// unless it is written as a `\u` escape.
bool fits_stencil(char byte);

/// Looks for a text in any case, with any of its characters written as JSON escapes at any
/// depth, in a batch's undivided bytes. Immutable.
class StoredTextSearch {
 public:
  /// `literal` is not empty. Either it is valid UTF-8 with no U+FFFD, which can stand for other
  /// bytes, or it is a stencil: a text with `text::any_digit`, whose bytes all pass `fits_stencil`.
  explicit StoredTextSearch(std::string_view literal);

  /// A place that is before the end of the first occurrence, or the size of `stored` when there is
  /// none. It may stop where there is no occurrence.
  [[nodiscard]] std::size_t find(Bytes stored) const;

 private:
  [[nodiscard]] std::size_t find_plain(Bytes stored, std::size_t from, std::size_t to) const;
  [[nodiscard]] std::size_t find_escaped(Bytes stored, std::size_t from, std::size_t to) const;

  std::u32string folded_;
  /// Set for a text.
  std::optional<text::FoldedSearch> plain_;
  /// Set for a stencil.
  std::string stencil_;
  std::optional<text::ProbeScanner> stencil_scanner_;
  /// Stop at `\u` escapes that may be of a character of the literal.
  std::vector<text::ProbeScanner> unicode_escapes_;
  /// Stop at escapes such as `\"` that have the same neighbours as in the literal.
  std::vector<text::ProbeScanner> short_escapes_;
};

}  // namespace sluice::filter
