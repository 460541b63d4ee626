#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/core/bytes.h"
#include "base/json/path.h"
#include "base/text/regex.h"
#include "engine/filter/batch_search.h"
#include "engine/filter/escapes.h"
#include "engine/filter/literal_chooser.h"
#include "engine/filter/plan.h"
#include "engine/filter/predicate.h"
#include "engine/filter/verdict_cache.h"
#include "engine/record/record.h"
#include "sluice/result.h"

namespace sluice::filter {

/// Evaluates one predicate on one record at a time, in memory that it reuses. For one thread.
class PredicateEvaluator {
 public:
  /// `projections` keep all that the tests read. They and the tests outlive the evaluator.
  explicit PredicateEvaluator(const Projections& projections) : projections_(projections) {}

  Result<bool> passes(const Predicate& test, record::RecordView& record);

  /// Lets literals be searched for ahead through `records`, which last until the next call.
  void start_batch(Bytes records) { batch_.start(records); }

  /// Whether a path has met a value that is no JSON object but has a brace in it, since the last
  /// call.
  bool take_met_broken_json() { return std::exchange(met_broken_json_, false); }

 private:
  // Each of these says whether any text that it is given satisfies the comparison.
  Result<bool> in_subject(const Predicate& test, record::RecordView& record);
  Result<bool> in_field(const Predicate& test, record::Payload& field,
                        const record::ProjectionPtr& projection);
  Result<bool> in_whole_document(const Predicate& test, record::Payload& field);
  Result<bool> in_document(const Predicate& test, std::optional<json::Node> root);
  Result<bool> in_nodes(const Comparison& comparison, const json::Path& path, json::Node root);
  Result<bool> in_content(const Comparison& comparison, record::Payload& field);
  Result<bool> in_headers(const Predicate& test, record::RecordView& record);
  Result<bool> in_text(const Comparison& comparison, std::string_view text,
                       text::RegexBudget& budget);
  Result<bool> in_string(const Comparison& comparison, std::string_view text,
                         text::RegexBudget& budget);

  const Projections& projections_;
  LiteralChooser literals_;
  VerdictCache verdicts_;
  json::PathScratch path_scratch_;
  std::string repaired_;
  std::string compact_;
  Unescaper readings_;
  BatchSearch batch_;
  bool met_broken_json_ = false;
};

}  // namespace sluice::filter
