#include "engine/scan/failure_skipper.h"

#include <algorithm>

namespace sluice::scan {

std::optional<RecordPlace> FailureSkipper::place_of_failure(const Task& task,
                                                            const TaskResult& result) const {
  const Fault fault = result.error->fault;
  if (task.failure && fault != Fault::Corrupt && fault != Fault::Limit) return std::nullopt;
  // A record can be the death of a script's worker. Anything else that is unavailable is a peer.
  if (fault == Fault::Unavailable && !request_.filter.script()) return std::nullopt;
  return RecordPlace{task.part->partition, result.next};
}

std::optional<Offset> FailureSkipper::pass(const Task& task, const TaskResult& result) {
  const auto place = place_of_failure(task, result);
  if (!place || request_.search.pass.empty()) return std::nullopt;
  OffsetSpan failed{result.next, std::max(result.next + 1, result.damaged_to)};
  const auto touches = [&failed](OffsetSpan other) {
    return other.from <= failed.to && failed.from <= other.to;
  };
  std::vector<OffsetSpan>& ranges = left_out_[task.part_index];
  const auto named = request_.search.pass.lower_bound(*place);
  const bool allowed =
      (named != request_.search.pass.end() && *named < RecordPlace{place->partition, failed.to}) ||
      // A fetcher does not say where a corrupt batch ends, so it is passed an offset at a time.
      (task.failure && std::ranges::any_of(ranges, touches));
  if (!allowed) return std::nullopt;

  const Offset next = failed.to;
  for (const OffsetSpan other : ranges) {
    if (touches(other)) failed = {std::min(failed.from, other.from), std::max(failed.to, other.to)};
  }
  std::erase_if(ranges, touches);
  ranges.insert(std::ranges::upper_bound(ranges, failed.from, {}, &OffsetSpan::from), failed);
  return next;
}

std::vector<Passed> FailureSkipper::passed(const ReadPlan& plan) const {
  std::vector<Passed> passed;
  for (const auto& [index, ranges] : left_out_) {
    const PlannedPartition& part = plan.parts[index];
    for (OffsetSpan range : ranges) {
      if (plan.settings.newest) range.from = std::max(range.from, part.range.to);
      if (!range.empty()) passed.push_back({{part.partition, range.from}, range.to - 1});
    }
  }
  return passed;
}

}  // namespace sluice::scan
