#include "engine/filter/matcher.h"

#include <algorithm>
#include <optional>

#include "engine/filter/plan.h"
#include "engine/filter/predicate_evaluator.h"

namespace sluice::filter {

/// Written for every record, so it shares no cache line with what other threads use.
struct alignas(128) Matcher::State {
  explicit State(std::shared_ptr<const FilterPlan> of)
      : plan(std::move(of)), evaluator(plan->projections) {}

  std::shared_ptr<const FilterPlan> plan;
  PredicateEvaluator evaluator;
  Prefilter prefilter;
};

Matcher::Matcher(CompiledFilter filter)
    : state_(std::make_unique<State>(std::move(filter.plan_))) {}
Matcher::Matcher(Matcher&& other) noexcept = default;
Matcher& Matcher::operator=(Matcher&& other) noexcept = default;
Matcher::~Matcher() = default;

Result<bool> Matcher::matches(record::RecordView& record) {
  // One failed test settles a record even if another ran past a limit. Otherwise their order would
  // decide between an answer and an error.
  std::optional<Error> past_limit;
  for (const Predicate& test : state_->plan->tests) {
    const Result<bool> passed = state_->evaluator.passes(test, record);
    if (passed) [[likely]] {
      if (!*passed) return false;
    } else if (passed.error().fault != Fault::Limit) {
      return passed;
    } else if (!past_limit) {
      past_limit = test.number ? passed.error().within(formatted("condition {}", *test.number))
                               : passed.error();
    }
  }
  if (!past_limit) return true;
  // The prefilter would rule such a record out, and whether it ran must not change the outcome.
  if (SLUICE_TRY(lacks_required_bytes(state_->plan->required_bytes, record))) return false;
  return fail(*std::move(past_limit));
}

bool Matcher::glances() const {
  const auto is_of_a_value_path = [](const Predicate& test) {
    return test.path && test.subject != Predicate::Subject::Key;
  };
  const FilterPlan& plan = *state_->plan;
  return !plan.tests.empty() && std::ranges::all_of(plan.tests, is_of_a_value_path) &&
         !plan.projections.value->is_whole();
}

Glance Matcher::glance(Bytes json, record::RecordView& record) {
  const FilterPlan& plan = *state_->plan;
  const json::Token* const root = record.value().skim_other(json, plan.projections.value);
  if (root == nullptr) return Glance::Unsure;
  for (const Predicate& test : plan.tests) {
    const Result<bool> passed = state_->evaluator.passes(test, json::Node(root));
    if (state_->evaluator.take_met_broken_json() || !passed) [[unlikely]]
      return Glance::Unsure;
    if (!*passed) return Glance::Fails;
  }
  return Glance::Passes;
}

void Matcher::start_batch(Bytes records) { state_->evaluator.start_batch(records); }

bool Matcher::missed_broken_json(record::RecordView& record) {
  return state_->evaluator.take_met_broken_json() &&
         !lacks_required_bytes(state_->plan->required_bytes, record).value_or(false);
}

bool Matcher::select_prefilter(const serde::Serdes& serdes) {
  return state_->prefilter.select(state_->plan->required_bytes, serdes);
}

const char* Matcher::next_candidate(const char* from, const char* end) const {
  return from + state_->prefilter.next_candidate(Bytes(from, end));
}

}  // namespace sluice::filter
