#include "engine/filter/matcher.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "engine/filter/plan.h"
#include "engine/filter/predicate_evaluator.h"

namespace sluice::filter {

namespace {

/// Remembers verdicts by the one member that a filter reads, where that is a short scalar such as a
/// flag or a count.
class GlancesByScalar {
 public:
  /// Where the verdict on `root` is kept, or null. It is `Unsure` until it is set.
  Glance* place_of(const json::Token* root) {
    // The object, a name and a scalar.
    if (root->kind() != json::Kind::Object || root->extent() != 3) return nullptr;
    const json::Node scalar(root + 2);
    if (scalar.is_container() || scalar.text().size() >= sizeof(std::uint64_t)) return nullptr;
    std::uint64_t key = 1 + std::to_underlying(scalar.kind()) + (scalar.text().size() << 3U);
    for (unsigned shift = 0; const unsigned char byte : scalar.text())
      key |= std::uint64_t{byte} << (shift += 8);
    Entry& entry = entries_[key * 0x9E3779B97F4A7C15 >> (64 - place_bits)];
    if (entry.key != key) entry = {.key = key};
    return &entry.verdict;
  }

 private:
  static constexpr int place_bits = 7;

  struct Entry {
    std::uint64_t key = 0;
    Glance verdict = Glance::Unsure;
  };

  std::array<Entry, 1U << place_bits> entries_{};
};

}  // namespace

/// Written for every record, so it shares no cache line with what other threads use.
struct alignas(128) Matcher::State {
  explicit State(std::shared_ptr<const FilterPlan> of)
      : plan(std::move(of)), evaluator(plan->projections) {}

  Glance judge(json::Node root) {
    for (const Predicate& test : plan->tests) {
      const Result<bool> passed = evaluator.passes(test, root);
      if (evaluator.take_met_broken_json() || !passed) [[unlikely]]
        return Glance::Unsure;
      if (!*passed) return Glance::Fails;
    }
    return Glance::Passes;
  }

  std::shared_ptr<const FilterPlan> plan;
  PredicateEvaluator evaluator;
  GlancesByScalar glances;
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
  Glance* const known =
      plan.projections.value->has_one_member() ? state_->glances.place_of(root) : nullptr;
  if (known == nullptr) return state_->judge(json::Node(root));
  if (*known == Glance::Unsure) *known = state_->judge(json::Node(root));
  return *known;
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
