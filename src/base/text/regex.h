#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/span.h"
#include "sluice/result.h"

namespace sluice::text {

inline constexpr std::size_t max_pattern_characters = 8000;

/// The work that a pattern may do on one record, over all the texts of it that it searches. It
/// counts steps and not time, so a record passes or fails alike on every run.
class RegexBudget {
 public:
  explicit RegexBudget(std::size_t record_size) : record_size_(record_size) {}

 private:
  friend class RegexEngine;
  std::size_t record_size_;
  std::uint64_t spent_ = 0;
};

/// Stands for any ASCII digit in a stencil. It is never part of valid UTF-8.
inline constexpr char any_digit = '\xFF';

struct RegexOptions {
  /// `(?i)` and `(?-i)` in the pattern override this.
  bool ignore_case = true;
  /// The pattern has to describe all of the text, not a part of it.
  bool whole_text = false;
};

/// A compiled PCRE2 pattern over Unicode text. Immutable, cheap to copy, and safe to share between
/// threads: each thread keeps its own match state.
class Regex {
 public:
  /// A refusal gives the reason and the position, and never the pattern.
  static Result<Regex> compile(std::string_view pattern, RegexOptions options = {});

  /// Whether the pattern is found in `text`, which must be valid UTF-8. Fails with `Fault::Limit`
  /// when `budget` runs out first.
  [[nodiscard]] Result<bool> matches(std::string_view text, RegexBudget& budget) const;

  /// The first match that starts at or after byte `from`, which is at a character's start.
  [[nodiscard]] Result<std::optional<Span>> find(std::string_view text, std::size_t from,
                                                 RegexBudget& budget) const;

  /// Texts that every matching text contains, when case is ignored. There may be none.
  [[nodiscard]] const std::vector<std::string>& required_literals() const;

  /// Stencils, which are texts with `any_digit` in them, that every matching text contains when
  /// case is ignored. `id-\d{2}@` gives the stencil of "id-", two `any_digit` and "@".
  [[nodiscard]] const std::vector<std::string>& required_stencils() const;

 private:
  struct Program;
  explicit Regex(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

  std::shared_ptr<const Program> program_;
};

}  // namespace sluice::text
