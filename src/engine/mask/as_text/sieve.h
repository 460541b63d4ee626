#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/filter/filter.h"
#include "engine/filter/predicate_evaluator.h"
#include "engine/mask/mask.h"
#include "engine/record/record.h"

namespace sluice::mask {

/// Finds the records that a masked search need not mask, because they fail a condition on a field
/// that the masks leave as it is. Such a condition has the same verdict before masking as after, so
/// neither the result nor the work depends on how hidden values compare with the filter. For one
/// thread.
class Sieve {
 public:
  /// Null if `filter` has no such condition.
  static std::unique_ptr<Sieve> make(std::span<const MaskPtr> masks,
                                     const filter::CompiledFilter& filter);

  explicit Sieve(std::vector<filter::Predicate> tests);

  /// True only for a record that the masks would not withhold, and that a search would not report.
  bool rules_out(const wire::RawRecord& stored, const serde::Serdes& own);

 private:
  const std::vector<filter::Predicate> tests_;
  const filter::Projections projections_;
  filter::PredicateEvaluator evaluator_{projections_};
  record::RecordView record_;
};

}  // namespace sluice::mask
