#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "engine/scan/plan.h"
#include "engine/scan/summary.h"
#include "engine/scan/task.h"

namespace sluice::scan {

/// Takes a read past the failures that its request names, and remembers what that left out.
class FailureSkipper {
 public:
  /// `request` has to outlive it.
  explicit FailureSkipper(const ReadRequest& request) : request_(request) {}

  /// The record that a task failed at. Nothing when no record is the cause, as when a broker or the
  /// registry is out of reach.
  [[nodiscard]] std::optional<RecordPlace> place_of_failure(const Task& task,
                                                            const TaskResult& result) const;

  /// The offset to go on from after a failed task. Nothing if the failure has to end the read.
  std::optional<Offset> pass(const Task& task, const TaskResult& result);

  /// What was left out of the ranges that `plan` has moved past. A read that goes newest first
  /// works ahead, and may stop before it comes to the rest.
  [[nodiscard]] std::vector<Passed> passed(const ReadPlan& plan) const;

 private:
  const ReadRequest& request_;
  /// By the part's place in the plan. The ranges of one part neither overlap nor touch.
  std::map<std::size_t, std::vector<OffsetSpan>> left_out_;
};

}  // namespace sluice::scan
