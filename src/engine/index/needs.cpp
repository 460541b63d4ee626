#include "engine/index/needs.h"

#include <algorithm>
#include <iterator>

#include "base/json/number.h"
#include "engine/filter/predicate.h"
#include "engine/index/field.h"

namespace sluice::index {
namespace {

namespace path = json::path;
using json::Kind;
using Subject = filter::Predicate::Subject;

/// The field that a path's `$` or `@` stands for. If it is not `exact`, that is somewhere within.
struct Anchor {
  [[nodiscard]] Anchor then(std::span<const path::Segment> segments) const {
    Anchor next = *this;
    if (exact) next.exact = extend_field(next.field, segments) == segments.size();
    return next;
  }

  std::string field;
  bool exact = true;
};

/// Finds what a document needs for a JSONPath to select something.
class PathNeeds {
 public:
  explicit PathNeeds(std::string_view root) : root_{std::string(root)} {}

  void to_select(const path::Query& query, const Anchor& current, std::vector<Need>& needs) const {
    const std::span<const path::Segment> segments = query.segments;
    for (std::size_t at = 0; at < segments.size(); ++at) {
      const auto* const filter = std::get_if<path::FilterSelector>(&segments[at].selectors.front());
      if (filter == nullptr || segments[at].selectors.size() != 1) continue;
      Anchor tested = (query.absolute ? root_ : current).then(segments.first(at));
      // Such a filter tests an object itself, and an index has all of a root that is no object.
      tested.exact = query.absolute && at == 0 && filter->jayway && !segments[at].descendant;
      to_hold(*filter->test, tested, needs);
    }
  }

  [[nodiscard]] const Anchor& root() const { return root_; }

 private:
  void to_hold(const path::Expression& test, const Anchor& current,
               std::vector<Need>& needs) const {
    if (const auto* const comparison = std::get_if<path::ComparisonTest>(&test.form)) {
      const auto& [left, op, right] = *comparison;
      if (op == path::PathOperator::Equal) to_equal(right, left, op, current, needs);
      if (op == path::PathOperator::Equal || op == path::PathOperator::In)
        to_equal(left, right, op, current, needs);
    } else if (const auto* const exists = std::get_if<path::Exists>(&test.form)) {
      to_select(exists->query, current, needs);
    } else if (const auto* const all = std::get_if<path::And>(&test.form)) {
      for (const path::Expression& one : all->operands) to_hold(one, current, needs);
    } else if (const auto* const any = std::get_if<path::Or>(&test.form)) {
      to_hold_one(any->operands, current, needs);
    }
  }

  void to_hold_one(std::span<const path::Expression> tests, const Anchor& current,
                   std::vector<Need>& needs) const {
    Need either;
    for (const path::Expression& one : tests) {
      std::vector<Need> own;
      to_hold(one, current, own);
      if (own.empty()) return;
      const bool agrees = either.choices.empty() || either.field == own.front().field;
      either.field = agrees ? own.front().field : root_.field;
      std::ranges::move(own.front().choices, std::back_inserter(either.choices));
    }
    needs.push_back(std::move(either));
  }

  /// For `subject == value`, or `subject in value`.
  void to_equal(const path::Operand& subject, const path::Operand& value, path::PathOperator op,
                const Anchor& current, std::vector<Need>& needs) const {
    const auto* const query = std::get_if<path::Query>(&subject.form);
    const auto* const literal = std::get_if<path::Literal>(&value.form);
    if (query == nullptr || query->function || literal == nullptr) return;
    Need need{(query->absolute ? root_ : current).then(query->segments).field};
    const auto add = [&](json::Node node) {
      const bool has_words = node.kind() == Kind::String || node.kind() == Kind::Number;
      need.choices.push_back(has_words ? tokens_of_value(node.text()) : std::vector<WordToken>());
    };
    if (op == path::PathOperator::Equal) {
      add(literal->value);
    } else {
      for (const json::Node element : literal->value.children()) add(element);
    }
    if (need.is_useful()) needs.push_back(std::move(need));
  }

  Anchor root_;
};

}  // namespace

bool Need::is_useful() const {
  return !choices.empty() && std::ranges::none_of(choices, &std::vector<WordToken>::empty);
}

bool Need::is_indexed_by(std::span<const std::string> fields) const {
  const auto holds_it = [this](const std::string& each) { return is_within(field, each); };
  return fields.empty() || std::ranges::any_of(fields, holds_it);
}

std::vector<Need> needs_of(const filter::CompiledFilter& filter) {
  std::vector<Need> needs;
  for (const filter::Predicate& test : filter.tests()) {
    if (test.comparison.inverted) continue;
    Need need{std::string(test.subject == Subject::Key ? key_field : value_field)};
    if (test.subject == Subject::Header) need.field = header_field(test.name);
    if (test.subject == Subject::Anywhere) need.field.clear();
    if (test.path) {
      const path::Query& query = test.path->syntax().query;
      const PathNeeds of_path(need.field);
      of_path.to_select(query, of_path.root(), needs);
      // What a function computes is stored nowhere.
      if (query.function) continue;
      extend_field(need.field, query.segments);
    }
    if (const auto& value = test.comparison.required_value)
      need.choices = {tokens_of_value(*value)};
    if (const auto& words = test.comparison.required_words)
      need.choices = {tokens_of_words(*words)};
    if (need.is_useful()) needs.push_back(std::move(need));
  }
  return needs;
}

std::vector<WordToken> tokens_of_document(json::Node document) {
  const std::string_view text = document.text();
  if (document.kind() == Kind::String || document.kind() == Kind::Number) {
    const bool is_zero = json::spells_number(text) && std::is_eq(json::compare_numbers(text, "0"));
    return is_zero ? std::vector<WordToken>() : tokens_of_value(text);
  }
  std::vector<WordToken> tokens;
  for (const json::Node child : document.children())
    std::ranges::copy(tokens_of_document(child), std::back_inserter(tokens));
  return tokens;
}

}  // namespace sluice::index
