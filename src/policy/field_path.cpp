#include "policy/field_path.h"

#include <algorithm>
#include <bit>
#include <variant>

#include "json/path/syntax.h"

namespace sluice::policy {
namespace {

namespace path = json::path;
using Progress = FieldPath::Progress;

constexpr std::size_t most_steps = 62;

/// Leads a mask's path wherever a filter's path could go, in any document.
class Reach {
 public:
  explicit Reach(const FieldPath& mask) : mask_(mask) {}

  [[nodiscard]] bool of(const path::Query& query, Progress current, bool reads_selected) const {
    Progress at = query.absolute ? FieldPath::at_root : current;
    for (const path::Segment& segment : query.segments) {
      for (Progress before = 0; segment.descendant && at != before && !mask_.covers(at);) {
        before = at;
        at |= into_any(at);
      }
      // A descent also goes inside the covered field, where its selectors could find anything.
      if (mask_.covers(at)) return true;
      Progress next = 0;
      for (const path::Selector& selector : segment.selectors) {
        const Progress picked = pick(selector, at);
        if (mask_.covers(picked)) return true;
        const auto* const filter = std::get_if<path::Filter>(&selector);
        if (filter != nullptr && of(*filter->test, picked)) return true;
        next |= picked;
      }
      at = next;
    }
    return at != 0 && (reads_selected || query.function.has_value());
  }

 private:
  [[nodiscard]] Progress into_any(Progress at) const {
    return mask_.into_member(at, std::nullopt) | mask_.into_element(at, std::nullopt);
  }

  [[nodiscard]] Progress pick(const path::Selector& selector, Progress at) const {
    if (const auto* name = std::get_if<path::Name>(&selector))
      return mask_.into_member(at, name->text);
    if (const auto* index = std::get_if<path::Index>(&selector);
        index != nullptr && index->position >= 0) {
      return mask_.into_element(at, index->position);
    }
    const auto* const filter = std::get_if<path::Filter>(&selector);
    // Jayway's filter tests an object itself, and not its members.
    if (filter != nullptr && filter->jayway) return at | mask_.into_element(at, std::nullopt);
    if (filter != nullptr || std::holds_alternative<path::Wildcard>(selector)) return into_any(at);
    return mask_.into_element(at, std::nullopt);
  }

  [[nodiscard]] bool of(const path::Expression& expression, Progress at) const {
    const auto& form = expression.form;
    if (const auto* comparison = std::get_if<path::Comparison>(&form)) {
      return of(comparison->left, at) || of(comparison->right, at);
    }
    if (const auto* test = std::get_if<path::PatternTest>(&form)) {
      return of(test->subject, at) || of(test->pattern, at);
    }
    if (const auto* exists = std::get_if<path::Exists>(&form)) {
      return of(exists->query, at, /*reads_selected=*/false);
    }
    if (const auto* negated = std::get_if<path::Not>(&form)) return of(*negated->operand, at);
    const auto* const all = std::get_if<path::And>(&form);
    return std::ranges::any_of(all != nullptr ? all->operands : std::get<path::Or>(form).operands,
                               [&](const path::Expression& each) { return of(each, at); });
  }

  [[nodiscard]] bool of(const path::Operand& operand, Progress at) const {
    if (const auto* call = std::get_if<path::Call>(&operand.form)) return of(*call->argument, at);
    const auto* const query = std::get_if<path::Query>(&operand.form);
    return query != nullptr && of(*query, at, /*reads_selected=*/true);
  }

  const FieldPath& mask_;
};

}  // namespace

Result<FieldPath> FieldPath::compile(const std::string& text) {
  const json::Path parsed = SLUICE_TRY(json::Path::compile(text));
  const path::Query& query = parsed.syntax().query;
  if (query.segments.empty())
    return fail(Fault::Invalid, "to mask all of it, write true and not $");
  if (query.segments.size() > most_steps) {
    return fail(Fault::Limit, "a mask's path takes at most {} steps", most_steps);
  }
  FieldPath compiled;
  compiled.text_ = text;
  bool plain = !query.function;
  for (const path::Segment& segment : query.segments) {
    Step& step = compiled.steps_.emplace_back(Step{.descendant = segment.descendant});
    for (const path::Selector& selector : segment.selectors) {
      const auto* const index = std::get_if<path::Index>(&selector);
      if (const auto* name = std::get_if<path::Name>(&selector)) {
        step.names.push_back(name->text);
        step.sizes |= size_of(name->text);
      } else if (index != nullptr && index->position >= 0) {
        step.indexes.push_back(index->position);
      } else {
        step.wildcard = true;
        plain = plain && std::holds_alternative<path::Wildcard>(selector);
      }
    }
    if (step.wildcard || step.descendant) step.sizes = ~Sizes{0};
  }
  if (plain) return compiled;
  return fail(Fault::Invalid, "a mask's path takes only names, *, indexes from 0 and ..");
}

Progress FieldPath::into_member(Progress from, std::optional<std::string_view> name) const {
  Progress to = 0;
  for (; from != 0; from &= from - 1) {
    const auto taken = static_cast<std::size_t>(std::countr_zero(from));
    const Progress here = Progress{1} << taken;
    if (taken == steps_.size()) return to | here;
    const Step& step = steps_[taken];
    if (step.descendant) to |= here;
    if (step.wildcard || (name ? std::ranges::contains(step.names, *name) : !step.names.empty())) {
      to |= here << 1U;
    }
  }
  return to;
}

Progress FieldPath::into_element(Progress from, std::optional<std::int64_t> index) const {
  Progress to = from;
  for (; from != 0; from &= from - 1) {
    const auto taken = static_cast<std::size_t>(std::countr_zero(from));
    if (taken == steps_.size()) break;
    const Step& step = steps_[taken];
    if (step.wildcard ||
        (index ? std::ranges::contains(step.indexes, *index) : !step.indexes.empty())) {
      to |= Progress{2} << taken;
    }
  }
  return to;
}

bool FieldPath::is_reached_by(const json::Path& path, bool reads_selected) const {
  return Reach(*this).of(path.syntax().query, at_root, reads_selected);
}

}  // namespace sluice::policy
