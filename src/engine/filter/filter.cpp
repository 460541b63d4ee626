#include "engine/filter/filter.h"

#include <algorithm>

#include "base/core/strings.h"
#include "base/text/utf8.h"
#include "engine/filter/condition.h"
#include "engine/filter/escapes.h"
#include "engine/filter/literal_chooser.h"
#include "engine/filter/plan.h"
#include "engine/filter/whole_words.h"

namespace sluice::filter {
namespace {

using Subject = Predicate::Subject;

enum class Cost { Lookup, Text, Pattern, Path, PathAndPattern };

Cost cost_of(const Predicate& test) {
  if (test.path) return test.comparison.slow ? Cost::PathAndPattern : Cost::Path;
  if (test.comparison.slow) return Cost::Pattern;
  return test.subject == Subject::Header ? Cost::Lookup : Cost::Text;
}

Result<Predicate> compile_main_filter(const MainFilter& given, const FilterSpec& spec) {
  if (given.mode == FilterMode::JsonPath) {
    return Predicate{.subject = Subject::Document,
                     .path = SLUICE_TRY(json::Path::compile(trim(given.text))),
                     .comparison = SLUICE_TRY(find_operator("exists")->compile(""))};
  }
  const Operator* const op =
      find_operator(given.mode == FilterMode::Regex ? "matches" : "contains");
  const auto compile = spec.word ? compile_whole_words : op->compile;
  return Predicate{.subject = spec.anywhere ? Subject::Anywhere : Subject::Value,
                   .comparison = SLUICE_TRY(compile(given.text))};
}

/// The API's name for the condition with this `number`, which counts from 1.
std::string condition_member(std::size_t number) { return formatted("conditions[{}]", number - 1); }

Result<Predicate> compile_condition(const Condition& condition, std::size_t number) {
  Predicate test{.subject = condition.scope == Scope::Key ? Subject::Key : Subject::Value,
                 .number = number,
                 .member = condition_member(number)};
  if (condition.scope == Scope::Header) {
    test.subject = Subject::Header;
    test.name = condition.selector.value_or("");
  } else if (condition.selector) {
    test.path = SLUICE_TRY(json::Path::compile(*condition.selector));
  }
  test.comparison = SLUICE_TRY(condition.op->compile(condition.operand));
  return test;
}

/// Adds a test for each of the conditions that `text` joins.
Result<> add_conditions(std::string_view text, std::size_t number, std::vector<Predicate>& tests) {
  const std::vector<Condition> conditions = SLUICE_TRY(parse_conditions(text));
  const auto earlier =
      std::ranges::count_if(tests, [](const Predicate& test) { return test.number.has_value(); });
  if (static_cast<std::size_t>(earlier) + conditions.size() > max_conditions)
    return fail(Fault::Limit, "a filter takes at most {} conditions", max_conditions);
  for (const Condition& condition : conditions)
    tests.push_back(SLUICE_TRY(compile_condition(condition, number)));
  return {};
}

Projections projections_of(const std::vector<Predicate>& tests) {
  const auto key = std::make_shared<json::Projection>();
  const auto value = std::make_shared<json::Projection>();
  for (const Predicate& test : tests) {
    if (!test.path) continue;
    test.path->add_reads(test.subject == Subject::Key ? *key : *value,
                         /*reads_selected=*/test.subject != Subject::Document);
  }
  return {key, value};
}

Result<FilterPlan> plan_of(const FilterSpec& spec) {
  const bool has_script = spec.box && spec.box->mode == FilterMode::Script;
  const bool searches_text = spec.box && !has_script && spec.box->mode != FilterMode::JsonPath;
  if (spec.anywhere && !searches_text) {
    return fail(Fault::Invalid, "searching anywhere needs a Contains or Regex filter");
  }
  if (spec.word && (!spec.box || spec.box->mode != FilterMode::Contains)) {
    return fail(Fault::Invalid,
                "searching for whole words needs a Contains filter; in a regex, \\b bounds a word");
  }
  if (spec.conditions.size() > max_conditions) {
    return fail(Fault::Limit, "a filter takes at most {} conditions, and this one has {}",
                max_conditions, spec.conditions.size());
  }

  FilterPlan plan;
  if (spec.box && !has_script)
    plan.tests.push_back(SLUICE_TRY(compile_main_filter(*spec.box, spec)));
  if (searches_text) plan.highlighter = plan.tests.back().comparison.find;
  for (std::size_t number = 1; number <= spec.conditions.size(); ++number) {
    const Result<> added = add_conditions(spec.conditions[number - 1], number, plan.tests);
    if (added) continue;
    return fail(added.error()
                    .within(formatted("condition {}", number))
                    .with(ErrorField::Member, condition_member(number)));
  }
  if (has_script) plan.script = SLUICE_TRY(script::Script::compile(spec.box->text));
  std::ranges::stable_sort(plan.tests, {}, cost_of);
  for (Predicate& test : plan.tests) test.literals = literals_of(test);
  plan.required_bytes = required_bytes_of(plan.tests);
  plan.projections = projections_of(plan.tests);
  return plan;
}

std::vector<text::Span> find_all(const Comparison::Finder& find, std::string_view text) {
  std::vector<text::Span> spans;
  text::RegexBudget budget(text.size());
  for (std::size_t from = 0; from < text.size();) {
    const auto span = find(text, from, budget).value_or(std::nullopt);
    if (!span || span->begin == text.size()) break;
    from = span->end;
    if (span->begin < span->end) {
      spans.push_back(*span);
    } else {
      from += text::decode_utf8(text.substr(from)).size;
    }
  }
  return spans;
}

std::vector<text::Span> merged(std::vector<text::Span> spans) {
  std::ranges::sort(spans);
  std::vector<text::Span> apart;
  for (const text::Span span : spans) {
    if (apart.empty() || span.begin > apart.back().end) apart.push_back(span);
    apart.back().end = std::max(apart.back().end, span.end);
  }
  return apart;
}

}  // namespace

CompiledFilter::CompiledFilter() : plan_(std::make_shared<const FilterPlan>()) {}

Result<CompiledFilter> CompiledFilter::compile(const FilterSpec& spec) {
  auto plan = plan_of(spec);
  if (plan) return CompiledFilter(std::make_shared<const FilterPlan>(*std::move(plan)));
  if (!plan.error().field(ErrorField::Member).empty()) return fail(plan.error());
  const bool too_many = spec.conditions.size() > max_conditions;
  return fail(plan.error().with(ErrorField::Member, too_many ? "conditions" : "filter"));
}

bool CompiledFilter::empty() const { return plan_->tests.empty() && !plan_->script; }

std::span<const Predicate> CompiledFilter::tests() const { return plan_->tests; }

const std::shared_ptr<const script::Script>& CompiledFilter::script() const {
  return plan_->script;
}

std::vector<text::Span> CompiledFilter::highlights(std::string_view shown) const {
  const Comparison::Finder& find = plan_->highlighter;
  if (!find) return {};
  std::vector<text::Span> spans = find_all(find, shown);
  Unescaper readings(Unescaper::Use::Highlighting);
  for (readings.start(shown); readings.next();) {
    for (const text::Span span : find_all(find, readings.text()))
      spans.emplace_back(readings.origin(span.begin), readings.origin(span.end));
  }
  return merged(std::move(spans));
}

}  // namespace sluice::filter
