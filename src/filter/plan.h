#pragma once

#include <optional>
#include <vector>

#include "filter/comparison.h"
#include "filter/prefilter.h"
#include "filter/test.h"

namespace sluice::filter {

/// What a `Filter` holds, and its matchers share.
struct Plan {
  /// Cheapest first.
  std::vector<Test> tests;
  std::vector<Clue> clues;
  /// The Contains or Regex box.
  std::optional<Comparison> highlighted;
};

}  // namespace sluice::filter
