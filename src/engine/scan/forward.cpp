#include <algorithm>

#include "engine/scan/pipeline.h"

namespace sluice::scan {
namespace {

using namespace std::chrono_literals;

/// How often a follower looks for new partitions and topics.
constexpr auto discovery_interval = 3s;
/// How often a group member with nothing to do asks how far the others are.
constexpr auto group_interval = 200ms;
/// Picks that are fewer offsets apart than this are fetched together.
constexpr Offset picks_gap = 1000;

/// What to fetch next of a part. One that has picks is first moved on to the next of them.
OffsetSpan next_stretch(PlannedPartition& part) {
  OffsetSpan& range = part.range;
  if (part.picks.empty() || range.empty()) return range;
  auto pick = std::ranges::lower_bound(part.picks, range.from);
  range.from = pick == part.picks.end() ? range.to : std::min(*pick, range.to);
  Offset to = range.from;
  for (; pick != part.picks.end() && *pick < range.to && *pick - to < picks_gap; ++pick)
    to = *pick + 1;
  return {range.from, to};
}

class ForwardRead {
 public:
  ForwardRead(ReadState& state, client::Source& source, ScanPipeline& pipeline)
      : state_(state), parts_(state.plan.parts), source_(source), pipeline_(pipeline) {}

  /// Nothing when a group has to be joined again, because more topics fit the globs.
  Result<std::optional<Stop>> read() {
    const auto subscribed = state_.plan.topics.size();
    if (!in_group()) start_parts(0);
    while (!in_group() || state_.plan.topics.size() == subscribed) {
      if (!state_.request.picks.empty() && pipeline_.idle()) start_parts(0);
      if (SLUICE_TRY(covered())) return left_early_ ? Stop::Lateness : Stop::End;
      if (const auto stop = state_.check()) return *stop;
      const auto event = SLUICE_TRY(pipeline_.next());
      if (auto* const* const work = std::get_if<QueuedTask*>(&event)) {
        if (const auto stop = SLUICE_TRY(deliver(**work))) return *stop;
      } else if (const auto* const assigned = std::get_if<client::Assigned>(&event)) {
        SLUICE_TRY(take_on(*assigned));
      } else if (const auto* const revoked = std::get_if<client::Revoked>(&event)) {
        if (const auto index = index_of(revoked->partition)) pipeline_.cancel(*index);
      }
      if (state_.plan.settings.follow && Clock::now() >= next_discovery_) SLUICE_TRY(discover());
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool in_group() const { return state_.request.group.has_value(); }

  void start_parts(std::size_t first) {
    for (auto index = first; index < parts_.size(); ++index) {
      const OffsetSpan range = next_stretch(parts_[index]);
      if (!range.empty()) pipeline_.start(index, range);
    }
  }

  Result<std::optional<Stop>> deliver(QueuedTask& work) {
    TaskResult& result = work.result;
    const Quota quota = state_.quota();
    // The worker could not know how much the tasks before this one would use.
    if (result.tally.scanned >= quota.scanned || result.tally.matched >= quota.matched) {
      if (const auto stop = SLUICE_TRY(pipeline_.rerun(work, quota))) return *stop;
    }
    SLUICE_TRY(state_.deliver(result.rendered, result.folded.get()));

    PlannedPartition& part = parts_[work.task.part_index];
    state_.summary.tally += result.tally;
    part.matched = part.matched || result.tally.matched > 0;
    state_.formats[part.topic] += result.formats;
    if (const auto& masking = part.topic->decoding.masking) masking->count(result.hits);
    if (work.task.lost && result.next > part.range.from) {
      state_.summary.lost[part.partition] += result.next - part.range.from;
    }
    part.range.from = result.next;
    if (in_group()) pipeline_.fetcher().store(part.partition, result.next);

    left_early_ = left_early_ || result.ending == TaskEnd::Late;
    if (result.ending == TaskEnd::Failed) return pass_or_fail(work);
    if (result.ending == TaskEnd::MatchedQuota) return Stop::Limit;
    if (result.ending == TaskEnd::ScannedQuota) return Stop::ScanCeiling;
    return std::nullopt;
  }

  Result<std::optional<Stop>> pass_or_fail(const QueuedTask& work) {
    const auto next = state_.skipper.pass(work.task, work.result);
    if (!next) {
      const auto place = state_.skipper.place_of_failure(work.task, work.result);
      return state_.fail_in(*work.task.part, place, *work.result.error);
    }
    PlannedPartition& part = parts_[work.task.part_index];
    part.range.from = std::min(*next, part.range.to);
    if (in_group()) pipeline_.fetcher().store(part.partition, part.range.from);
    if (const OffsetSpan rest = next_stretch(part); !rest.empty())
      pipeline_.start(work.task.part_index, rest);
    return std::nullopt;
  }

  Result<> discover() {
    const auto known = parts_.size();
    // Nothing is delivered meanwhile, so the wait is short unless the cluster has proved slow.
    const auto wait =
        std::min<std::chrono::milliseconds>(1s * (1 + failed_discoveries_), client::usual_wait);
    auto extended = extend_plan(state_.plan, state_.request, source_, wait);
    next_discovery_ = Clock::now() + discovery_interval;
    if (!in_group()) start_parts(known);
    const bool may_pass = !extended && extended.error().fault == Fault::Unavailable;
    failed_discoveries_ = may_pass ? failed_discoveries_ + 1 : 0;
    if (may_pass &&
        (failed_discoveries_ - 1) * discovery_interval <= state_.request.search.patience())
      return {};
    return extended;
  }

  [[nodiscard]] std::optional<std::size_t> index_of(const client::TopicPartition& partition) const {
    const auto part = std::ranges::find(parts_, partition, &PlannedPartition::partition);
    if (part == parts_.end()) return std::nullopt;
    return static_cast<std::size_t>(part - parts_.begin());
  }

  Result<> take_on(const client::Assigned& assigned) {
    auto index = index_of(assigned.partition);
    if (!index && state_.plan.settings.follow) {
      SLUICE_TRY(extend_plan(state_.plan, state_.request, source_));
      index = index_of(assigned.partition);
      if (!index) {
        return fail(Fault::Unavailable,
                    "the group assigned {} partition {}, which the cluster does not list",
                    assigned.partition.topic, assigned.partition.partition);
      }
    }
    if (!index) return {};

    OffsetSpan& range = parts_[*index].range;
    range.from = std::max(range.from, assigned.committed.value_or(0));
    // So that the next owner starts here even if no record arrives meanwhile.
    pipeline_.fetcher().store(assigned.partition, range.from);
    pipeline_.cancel(*index);
    if (!range.empty()) pipeline_.start(*index, range);
    return {};
  }

  /// In a group the range is covered only when every member's share is, so a member that is done
  /// stays to take over from any that fails.
  Result<bool> covered() {
    if (!pipeline_.idle()) return false;
    if (!in_group()) return true;
    if (Clock::now() < next_group_check_) return false;

    std::vector<client::TopicPartition> open;
    std::vector<Offset> ends;
    for (const PlannedPartition& part : parts_) {
      if (part.range.empty()) continue;
      open.push_back(part.partition);
      ends.push_back(part.range.to);
    }
    if (open.empty()) return true;
    if (std::ranges::contains(ends, client::no_end)) return false;
    // A commit fails while the group rebalances. It is tried again here, and last of all on
    // leaving.
    std::ignore = pipeline_.fetcher().commit();
    const auto committed = SLUICE_TRY(source_.committed(*state_.request.group, open));
    next_group_check_ = Clock::now() + group_interval;
    return std::ranges::equal(committed, ends, std::greater_equal());
  }

  ReadState& state_;
  std::deque<PlannedPartition>& parts_;
  client::Source& source_;
  ScanPipeline& pipeline_;
  bool left_early_ = false;
  int failed_discoveries_ = 0;
  Clock::time_point next_discovery_ = Clock::now() + discovery_interval;
  Clock::time_point next_group_check_;
};

}  // namespace

Result<Stop> read_forward(ReadState& state, client::Source& source) {
  for (;;) {
    const auto pipeline = SLUICE_TRY(ScanPipeline::open(state, source));
    const auto stop = ForwardRead(state, source, *pipeline).read();
    const auto committed = pipeline->fetcher().commit();
    if (!stop) return fail(stop.error());
    if (!committed) return fail(committed.error().within("could not commit the group's progress"));
    if (*stop) return **stop;
  }
}

}  // namespace sluice::scan
