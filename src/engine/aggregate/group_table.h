#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/aggregate/answers.h"
#include "engine/aggregate/group_counter.h"
#include "engine/aggregate/grouping.h"
#include "engine/spill/counters.h"
#include "sluice/result.h"

namespace sluice::aggregate {

/// All the groups of a summary, exact however many they are. For one thread.
class GroupTable {
 public:
  using PageVisitor = std::function<Result<>(GroupPage page)>;

  /// `grouping` has to outlive it.
  GroupTable(const Grouping& grouping, spill::Allowance allowance);

  Result<> merge(const GroupCounts& counts);

  /// Visits the groups, or the `top` largest, in the order to show them: by time if a target is
  /// one, then largest first, then by value. It can be called once.
  Result<> finish(std::optional<std::uint64_t> top, const PageVisitor& visit);

  /// After `finish`: how many groups there are.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// For each statistic, the values that it left out.
  [[nodiscard]] const std::vector<std::uint64_t>& not_numbers() const { return not_numbers_; }
  /// The targets that some record had.
  [[nodiscard]] TargetSet seen() const { return seen_; }

 private:
  /// Adds a row for each group. Its key is the count, inverted, and the values. Its payload is the
  /// statistics.
  Result<> rank(spill::Sorter& ranked);
  /// Visits the rows of `ranked` in time order, if a target is a time.
  Result<> drain_in_order(spill::Sorter& ranked, const spill::Sorter::Visitor& visit) const;

  const Grouping& grouping_;
  spill::Allowance allowance_;
  spill::CounterTable counters_;
  std::vector<std::uint64_t> not_numbers_;
  TargetSet seen_;
  std::uint64_t size_ = 0;
  std::uint64_t largest_ = 0;
};

}  // namespace sluice::aggregate
