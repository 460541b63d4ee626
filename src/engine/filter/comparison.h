#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/folded_search.h"
#include "base/text/regex.h"
#include "base/text/span.h"
#include "engine/filter/condition.h"
#include "sluice/result.h"

namespace sluice::filter {

/// An operator with its operand, ready to be put to one text after another. Immutable.
class Comparison {
 public:
  /// `exists`, which any text satisfies.
  Comparison() = default;

  static Result<Comparison> compile(Operator op, std::string_view operand);

  [[nodiscard]] Operator op() const { return op_; }

  /// Whether it can read texts as numbers: the four that order them, and `=` or `!=` with a number.
  [[nodiscard]] bool compares_numbers() const { return compares_numbers_; }

  /// Whether it is one of those four.
  [[nodiscard]] bool orders() const;

  /// Whether the valid UTF-8 `text` satisfies the operator. `missing` is answered as `exists`,
  /// because only the caller knows when it has seen every text.
  [[nodiscard]] Result<bool> holds(std::string_view text, text::RegexBudget& budget) const;

  /// As `holds`, for the text of a number, which `=` and `!=` compare by its value.
  [[nodiscard]] Result<bool> holds_for_number(std::string_view text,
                                              text::RegexBudget& budget) const;

  /// For `contains` and `matches`: the first place at or after `from` that is found in `text`.
  [[nodiscard]] Result<std::optional<text::Span>> find(std::string_view text, std::size_t from,
                                                       text::RegexBudget& budget) const;

  /// Texts that each text which satisfies the operator contains, when case is ignored.
  [[nodiscard]] std::vector<std::string> required_literals() const;

  /// The same for texts with `text::any_digit` in them.
  [[nodiscard]] std::vector<std::string> required_stencils() const;

 private:
  [[nodiscard]] bool in_order(std::string_view text) const;

  Operator op_ = Operator::Exists;
  std::string operand_;
  bool compares_numbers_ = false;
  std::optional<text::FoldedSearch> search_;
  std::optional<text::Regex> regex_;
};

}  // namespace sluice::filter
