#include "engine/mask/as_text/sieve.h"

#include <algorithm>

#include "base/json/path/syntax.h"
#include "engine/mask/path_automaton.h"

namespace sluice::mask {
namespace {

const json::path::Name* name_of(const json::path::Segment& segment) {
  return std::get_if<json::path::Name>(&segment.selectors.front());
}

/// A budget grows with the stored size of a record, so a test that has one does not qualify.
bool reads_only_clear(const filter::Predicate& test, PathAutomaton& paths) {
  if (test.subject != filter::Predicate::Subject::Value || !test.path || test.path->may_compute() ||
      test.comparison.slow)
    return false;
  PathAutomaton::State* state = &paths.root();
  for (const json::path::Segment& segment : test.path->syntax().query.segments) {
    if (name_of(segment) == nullptr || state->is_hidden()) return false;
    state = &paths.into_member(*state, name_of(segment)->text);
  }
  return state->is_clear();
}

filter::Projections projections_for(std::span<const filter::Predicate> tests) {
  const auto value = std::make_shared<json::Projection>();
  for (const filter::Predicate& test : tests) test.path->add_reads(*value, /*reads_selected=*/true);
  return {std::make_shared<json::Projection>(), value};
}

}  // namespace

std::unique_ptr<Sieve> Sieve::make(std::span<const MaskPtr> masks,
                                   const filter::CompiledFilter& filter) {
  const auto hides_too_much = [](const MaskPtr& mask) {
    return mask->value.whole || mask->key.any();
  };
  if (std::ranges::any_of(masks, hides_too_much)) return nullptr;
  PathAutomaton paths(masks, serde::Side::Value);
  std::vector<filter::Predicate> tests;
  // Only the first tests count, as an earlier one may have something to report of a record.
  for (const filter::Predicate& test : filter.tests()) {
    if (!reads_only_clear(test, paths)) break;
    // They would be looked for in all of the stored bytes.
    tests.emplace_back(test).literals.clear();
  }
  return tests.empty() ? nullptr : std::make_unique<Sieve>(std::move(tests));
}

Sieve::Sieve(std::vector<filter::Predicate> tests)
    : tests_(std::move(tests)), projections_(projections_for(tests_)) {}

bool Sieve::rules_out(const wire::RawRecord& stored, const serde::Serdes& own) {
  record_.reset(stored, {}, 0, own);
  record::Payload& value = record_.value();
  const auto root = value.json(projections_.value, record::Payload::For::Filter);
  if (!root || !*root || (*root)->kind() != json::Kind::Object || value.fell_back() ||
      !value.note().empty())
    return false;
  for (const filter::Predicate& test : tests_) {
    if (test.path->syntax().query.segments.size() > 1 &&
        filter::leads_into_string(*test.path, **root))
      return false;
    if (const Result<bool> passed = evaluator_.passes(test, record_); passed != true)
      return passed.has_value();
  }
  return false;
}

}  // namespace sluice::mask
