#pragma once

#include <optional>
#include <vector>

#include "filter/comparison.h"
#include "filter/prefilter.h"
#include "filter/test.h"
#include "record/field.h"
#include "script/script.h"

namespace sluice::filter {

/// All that a filter's paths can read of the key, and of the value.
struct Projections {
  record::ProjectionPtr key;
  record::ProjectionPtr value;
};

/// What a `Filter` holds, and its matchers share.
struct Plan {
  /// Cheapest first.
  std::vector<Test> tests;
  std::shared_ptr<const script::Script> script;
  std::vector<Clue> clues;
  Projections projections;
  /// The Contains or Regex box.
  std::optional<Comparison> highlighted;
};

}  // namespace sluice::filter
