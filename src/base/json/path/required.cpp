#include <algorithm>
#include <string_view>

#include "base/json/number.h"
#include "base/json/path.h"
#include "base/json/path/syntax.h"

namespace sluice::json::path {
namespace {

struct Need {
  std::string_view text;
  bool is_value;
};

/// Texts that a document must all contain for a query to select a node, or for a test to hold.
using Needs = std::vector<Need>;

Needs operator+(Needs left, const Needs& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// What is needed whichever of `choices` it is that holds.
template <typename Choices, typename NeedsOf>
Needs common(const Choices& choices, const NeedsOf& needs_of) {
  Needs shared = needs_of(choices.front());
  for (std::size_t at = 1; at < choices.size(); ++at) {
    const Needs other = needs_of(choices[at]);
    std::erase_if(shared, [&](const Need& need) {
      return !std::ranges::contains(other, need.text, &Need::text);
    });
  }
  return shared;
}

Needs to_hold(const Expression& expression, bool jayway);

Needs to_pick(const Selector& selector) {
  if (const auto* name = std::get_if<Name>(&selector)) return {{name->text, false}};
  if (const auto* filter = std::get_if<FilterSelector>(&selector)) {
    return to_hold(*filter->test, filter->jayway);
  }
  return {};
}

/// A function gives nothing for no nodes, so it changes nothing here.
Needs to_select(const Query& query) {
  Needs needs;
  for (const Segment& segment : query.segments) {
    needs = std::move(needs) + common(segment.selectors, to_pick);
  }
  return needs;
}

/// What is needed for `operand` to give at least one node.
Needs to_give(const Operand& operand) {
  if (const auto* query = std::get_if<Query>(&operand.form)) return to_select(*query);
  const auto* const call = std::get_if<FunctionCall>(&operand.form);
  if (call == nullptr || call->callee == FunctionCall::Callee::Count) return {};
  return to_give(*call->argument);
}

/// What is needed for `operand` not to be missing. A list may be empty.
Needs to_be_present(const Operand& operand) {
  const auto* const query = std::get_if<Query>(&operand.form);
  return query != nullptr && query->is_list() ? Needs() : to_give(operand);
}

const Node* literal_of(const Operand& operand) {
  const auto* const literal = std::get_if<Literal>(&operand.form);
  return literal != nullptr ? &literal->value : nullptr;
}

/// What is needed for `value`, if there is one, to be found in what `source` gives.
Needs to_find(const Node* value, const Operand& source, bool jayway) {
  if (value == nullptr || value->kind() != Kind::String || literal_of(source) != nullptr) return {};
  // The document may hold it as a number, in any spelling.
  if (jayway && spells_number(value->text())) return {};
  return {{value->text(), true}};
}

/// What is needed for an element of `array`, if it is a literal, to be found in `source`.
Needs to_find_one(const Operand& array, const Operand& source, bool jayway) {
  const Node* const literal = literal_of(array);
  if (literal == nullptr || literal->children().count() != 1) return {};
  const Node only = *literal->children().begin();
  return to_find(&only, source, jayway);
}

Needs to_hold(const ComparisonTest& comparison, bool jayway) {
  const auto& [left, op, right] = comparison;
  const Node* const left_value = literal_of(left);
  const Node* const right_value = literal_of(right);
  // Two missing values are equal, so only a literal on one side forces the other to be there.
  const bool has_literal = left_value != nullptr || right_value != nullptr;
  Needs both = to_give(left) + to_give(right);
  switch (op) {
    case PathOperator::Equal:
      if (!has_literal) return {};
      return both + to_find(left_value, right, jayway) + to_find(right_value, left, jayway);
    case PathOperator::LessOrEqual:
    case PathOperator::GreaterOrEqual:
      return has_literal ? both : Needs();
    case PathOperator::Less:
    case PathOperator::Greater:
      return both;
    case PathOperator::NotEqual:
      return {};
    case PathOperator::In:
      return both + to_find(left_value, right, jayway) + to_find_one(right, left, jayway);
    case PathOperator::NotIn:
      return to_be_present(right);
    case PathOperator::Contains:
      return both + to_find(right_value, left, jayway);
    case PathOperator::AnyOf:
      return both + to_find_one(left, right, jayway) + to_find_one(right, left, jayway);
    case PathOperator::Empty:
      if (right_value != nullptr && right_value->text() == "false") return both;
      [[fallthrough]];
    case PathOperator::SubsetOf:
    case PathOperator::NoneOf:
    case PathOperator::Size:
      return to_be_present(left) + to_be_present(right);
  }
  return {};
}

Needs to_hold(const Expression& expression, bool jayway) {
  const auto& form = expression.form;
  if (const auto* comparison = std::get_if<ComparisonTest>(&form))
    return to_hold(*comparison, jayway);
  if (const auto* exists = std::get_if<Exists>(&form)) return to_select(exists->query);
  if (const auto* test = std::get_if<PatternTest>(&form)) {
    return to_give(test->subject) + to_give(test->pattern);
  }
  if (const auto* any = std::get_if<Or>(&form)) {
    return common(any->operands, [&](const Expression& one) { return to_hold(one, jayway); });
  }
  Needs needs;
  if (const auto* all = std::get_if<And>(&form)) {
    for (const Expression& one : all->operands) needs = std::move(needs) + to_hold(one, jayway);
  }
  return needs;
}

}  // namespace
}  // namespace sluice::json::path

std::vector<std::string> sluice::json::Path::required_literals() const {
  path::Needs needs = path::to_select(syntax_->query);
  std::ranges::stable_partition(needs, &path::Need::is_value);
  std::vector<std::string> literals;
  for (const path::Need& need : needs) {
    if (!need.text.empty() && !std::ranges::contains(literals, need.text)) {
      literals.emplace_back(need.text);
    }
  }
  return literals;
}
