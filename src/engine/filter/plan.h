#pragma once

#include <memory>
#include <vector>

#include "engine/filter/comparison.h"
#include "engine/filter/predicate.h"
#include "engine/filter/prefilter.h"
#include "engine/record/payload.h"
#include "engine/script/script.h"

namespace sluice::filter {

/// All that a filter's paths can read of the key, and of the value.
struct Projections {
  record::ProjectionPtr key;
  record::ProjectionPtr value;
};

/// What a `CompiledFilter` holds, and its matchers share. Immutable once it is compiled.
struct FilterPlan {
  /// Cheapest first.
  std::vector<Predicate> tests;
  std::shared_ptr<const script::Script> script;
  std::vector<RequiredBytes> required_bytes;
  Projections projections;
  /// Finds the matches of a Contains or Regex main filter. Empty for any other.
  Comparison::Finder highlighter;
};

}  // namespace sluice::filter
