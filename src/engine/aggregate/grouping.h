#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/filter/target.h"
#include "sluice/result.h"

namespace sluice::aggregate {

inline constexpr std::size_t max_group_targets = 8;
inline constexpr std::size_t max_stats = 16;
/// Paths with many results multiply, so this bounds the work for one record.
inline constexpr std::size_t max_groups_of_a_record = 10'000;

/// What a statistic works out of its target's values.
struct StatFunction {
  enum class Kind { Sum, Min, Max, Average, Distinct, Percentile };

  Kind kind = Kind::Sum;
  unsigned percent = 0;
};

/// The `--by` and `--stat` of a search, parsed. Immutable.
struct Grouping {
  /// A refusal repeats none of the texts. Its `ErrorField::Member` is as `member` gives it.
  static Result<Grouping> parse(std::span<const std::string> by,
                                std::span<const std::string> stats);

  /// How many of the targets are those of `--by`.
  [[nodiscard]] std::size_t by_count() const { return targets.size() - functions.size(); }

  /// The API's name for the place of a target, such as "by[0]" or "stats[1]".
  [[nodiscard]] std::string member(std::size_t target) const;

  /// Those of `--by`, and then one for each function.
  std::vector<filter::Target> targets;
  std::vector<StatFunction> functions;
};

}  // namespace sluice::aggregate
