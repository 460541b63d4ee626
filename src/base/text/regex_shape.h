#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/span.h"

namespace sluice::text {

/// One item of a pattern, with its quantifier: `a`, `[0-9]{3}`, `(?:`, `|` or `)*`.
struct RegexItem {
  static constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

  enum class Kind {
    Literal,     ///< One given character.
    Class,       ///< Any one of a set of characters.
    Reference,   ///< What a group captured.
    Group,       ///< Opens a group that only groups or captures.
    Lookaround,  ///< Opens an assertion or an atomic group.
    Bar,
    Close,
    Options,  ///< Such as `(?-i)`.
    Other,    ///< An anchor, or an escape that is not told apart here.
    Unknown,  ///< It may change what other items mean.
  };

  Kind kind = Kind::Other;
  Span span;
  std::size_t atom_size = 0;  ///< The bytes before the quantifier.
  std::size_t min = 1;
  std::size_t max = 1;
  bool possessive = false;
};

/// What can be told about a pattern without running it. PCRE2's own parser finds the items, and a
/// pattern with any syntax that is not understood here gets none of the conclusions.
struct RegexShape {
  /// `spans` are the items of `pattern` in order, ending with an empty one.
  RegexShape(std::string_view pattern, std::span<const Span> spans);

  std::vector<RegexItem> items;
  /// Texts that every match contains, when case is ignored.
  std::vector<std::string> literals;
  /// Texts with `any_digit` in them that every match contains, when case is ignored.
  std::vector<std::string> stencils;
  /// The items, such as `\w+` or `.*`, that need one try for each run of characters: when the rest
  /// of the pattern failed after every end of the run, a later start in that run fails too.
  std::vector<std::size_t> runs;
  /// A pattern that is found in the same texts with less work: `foo` for `.*foo`.
  std::optional<std::string> for_search;
};

}  // namespace sluice::text
