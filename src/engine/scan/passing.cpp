#include "engine/scan/passing.h"

#include <algorithm>

namespace sluice::scan {

std::optional<RecordPlace> Passing::place_of_failure(const Task& task,
                                                     const Outcome& outcome) const {
  const Fault fault = outcome.error->fault;
  if (task.failure && fault != Fault::Corrupt && fault != Fault::Limit) return std::nullopt;
  // A record can be the death of a script's worker. Anything else that is unavailable is a peer.
  if (fault == Fault::Unavailable && !request_.filter.script()) return std::nullopt;
  return RecordPlace{task.part->partition, outcome.next};
}

std::optional<Offset> Passing::pass(const Task& task, const Outcome& outcome) {
  const auto place = place_of_failure(task, outcome);
  if (!place || request_.pass.empty()) return std::nullopt;
  Range failed{outcome.next, std::max(outcome.next + 1, outcome.damaged_to)};
  const auto touches = [&failed](Range other) {
    return other.from <= failed.to && failed.from <= other.to;
  };
  std::vector<Range>& ranges = left_out_[task.part_index];
  const auto named = request_.pass.lower_bound(*place);
  const bool allowed =
      (named != request_.pass.end() && *named < RecordPlace{place->partition, failed.to}) ||
      // A fetcher does not say where a corrupt batch ends, so it is passed an offset at a time.
      (task.failure && std::ranges::any_of(ranges, touches));
  if (!allowed) return std::nullopt;

  const Offset next = failed.to;
  for (const Range other : ranges) {
    if (touches(other)) failed = {std::min(failed.from, other.from), std::max(failed.to, other.to)};
  }
  std::erase_if(ranges, touches);
  ranges.insert(std::ranges::upper_bound(ranges, failed.from, {}, &Range::from), failed);
  return next;
}

std::vector<Passed> Passing::passed(const Plan& plan) const {
  std::vector<Passed> passed;
  for (const auto& [index, ranges] : left_out_) {
    const Part& part = plan.parts[index];
    for (Range range : ranges) {
      if (plan.course.newest) range.from = std::max(range.from, part.range.to);
      if (!range.empty()) passed.push_back({{part.partition, range.from}, range.to - 1});
    }
  }
  return passed;
}

}  // namespace sluice::scan
