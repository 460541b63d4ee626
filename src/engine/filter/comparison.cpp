#include "engine/filter/comparison.h"

#include <compare>

#include "base/json/number.h"
#include "base/text/fold.h"
#include "base/text/utf8.h"

namespace sluice::filter {

Result<Comparison> Comparison::compile(Operator op, std::string_view operand) {
  Comparison comparison;
  comparison.op_ = op;
  text::append_repaired(comparison.operand_, operand);
  comparison.compares_numbers_ =
      (comparison.orders() || op == Operator::Equal || op == Operator::NotEqual) &&
      json::spells_number(operand);
  if (op == Operator::Contains) comparison.search_.emplace(operand);
  if (op == Operator::Matches) comparison.regex_ = SLUICE_TRY(text::Regex::compile(operand));
  if (comparison.orders() && !comparison.compares_numbers_) {
    return fail(Fault::Invalid,
                "this operator needs a number to compare against; to order text or dates, use a "
                "JSONPath, as in $[?(@.at > '2025-10-09')]");
  }
  return comparison;
}

bool Comparison::orders() const {
  return op_ == Operator::Greater || op_ == Operator::AtLeast || op_ == Operator::Less ||
         op_ == Operator::AtMost;
}

bool Comparison::in_order(std::string_view text) const {
  if (!json::spells_number(text)) return false;
  const std::strong_ordering order = json::compare_numbers(text, operand_);
  if (std::is_eq(order)) return op_ == Operator::AtLeast || op_ == Operator::AtMost;
  return std::is_gt(order) == (op_ == Operator::Greater || op_ == Operator::AtLeast);
}

Result<bool> Comparison::holds(std::string_view text, text::RegexBudget& budget) const {
  if (search_) return search_->found_in(text);
  if (regex_) return regex_->matches(text, budget);
  if (op_ == Operator::Equal) return text::equal_folded(text, operand_);
  if (op_ == Operator::NotEqual) return !text::equal_folded(text, operand_);
  return !orders() || in_order(text);
}

Result<bool> Comparison::holds_for_number(std::string_view text, text::RegexBudget& budget) const {
  if (!compares_numbers_ || orders() || !json::spells_number(text)) return holds(text, budget);
  return std::is_eq(json::compare_numbers(text, operand_)) == (op_ == Operator::Equal);
}

Result<std::optional<text::Span>> Comparison::find(std::string_view text, std::size_t from,
                                                   text::RegexBudget& budget) const {
  if (search_) return search_->find(text, from);
  if (regex_) return regex_->find(text, from, budget);
  return std::nullopt;
}

std::vector<std::string> Comparison::required_literals() const {
  if (regex_) return regex_->required_literals();
  // A number has other spellings.
  if (search_ || (op_ == Operator::Equal && !compares_numbers_)) return {operand_};
  return {};
}

std::vector<std::string> Comparison::required_stencils() const {
  return regex_ ? regex_->required_stencils() : std::vector<std::string>();
}

}  // namespace sluice::filter
