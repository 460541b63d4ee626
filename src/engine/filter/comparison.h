#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/regex.h"
#include "base/text/span.h"
#include "sluice/result.h"

namespace sluice::filter {

/// An operator compiled with its operand: a test of one text. Only `holds` has to be set. With the
/// other members as they are, a condition passes when any text of its target does, and fails when
/// the target is missing or null.
///
/// Threads share a comparison and remember its answers, so its functions own what they capture,
/// change nothing, and always give the same answer for the same text.
struct Comparison {
  using Test = std::function<Result<bool>(std::string_view text, text::RegexBudget& budget)>;
  using Finder = std::function<Result<std::optional<text::Span>>(
      std::string_view text, std::size_t from, text::RegexBudget& budget)>;

  /// Whether a text, which is valid UTF-8, passes. A text with JSON escapes is tried as it is, and
  /// then with each level of them decoded.
  Test holds;
  /// Set to compare numbers by value. It takes the place of `holds` for a number, and is given only
  /// texts that spell one. What a path selects is then not compacted or unescaped further.
  Test holds_for_number;
  /// Set by an operator that searches within a text: the first match at or after `from`. Where a
  /// serde shows bytes as escapes, such an operator also searches the bytes as they are stored.
  Finder find;

  /// The condition passes when no text does, and therefore also when its target is missing or null.
  bool inverted = false;
  /// Only whether the target is there matters, so a key or value need not be decoded.
  bool tests_presence = false;
  /// A text has to pass at every level of unescaping, and not just at one, as for `!=`.
  bool needs_every_reading = false;
  /// White space around a whole key, value or header is dropped before the test.
  bool trims = false;
  /// It costs as much as a regular expression, so cheaper tests run first.
  bool slow = false;

  /// For the prefilter, which skips a record that lacks one: texts that every passing text
  /// contains, when case is ignored. To give none is slower, but never wrong.
  std::vector<std::string> required_literals;
  /// Required literals in which `text::any_digit` stands for a digit.
  std::vector<std::string> required_stencils;
  /// A required literal is all of a passing text, so it cannot start within a JSON escape.
  bool literal_is_whole = false;

  /// For an index, which skips a span that lacks them: what every passing text equals, as text in
  /// any case or as a number; and what every one holds as whole words.
  std::optional<std::string> required_value;
  std::optional<std::string> required_words;
};

}  // namespace sluice::filter
