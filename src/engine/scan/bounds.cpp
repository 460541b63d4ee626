#include "engine/scan/bounds.h"

#include <algorithm>

namespace sluice::scan {
namespace {

using client::Isolation;
using client::TopicPartition;
using Offsets = std::vector<Offset>;

std::vector<TopicPartition> partitions_of(const ReadPlan& plan) {
  std::vector<TopicPartition> partitions;
  partitions.reserve(plan.parts.size());
  for (const PlannedPartition& part : plan.parts) partitions.push_back(part.partition);
  return partitions;
}

/// For each partition, an offset with nothing stamped at or after `time` before it, or -1 when
/// there is no such record at all.
Result<Offsets> offsets_at(Timestamp time, const std::vector<TopicPartition>& partitions,
                           const Offsets& earliest, client::Source& source) {
  if (time <= 0) return earliest;
  auto found = SLUICE_TRY(source.offsets(partitions, time, Isolation::Uncommitted));

  // Kafka looks in one segment only, and says "none" when the records that made it choose that
  // segment have been deleted. So a partition that has lost its start has to prove it.
  std::vector<std::size_t> places;
  std::vector<TopicPartition> doubted;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] >= 0 || earliest[i] == 0) continue;
    places.push_back(i);
    doubted.push_back(partitions[i]);
  }
  if (doubted.empty()) return found;
  auto newest = source.offsets(doubted, client::newest_stamp, Isolation::Uncommitted);
  if (!newest && newest.error().fault != Fault::Unsupported) return newest;
  // Asking again tells a record that has only just arrived from one that was overlooked.
  const auto again = SLUICE_TRY(source.offsets(doubted, time, Isolation::Uncommitted));
  for (std::size_t i = 0; i < places.size(); ++i) {
    const bool overlooked = again[i] < 0 && (!newest || (*newest)[i] >= time);
    found[places[i]] = overlooked ? earliest[places[i]] : again[i];
  }
  return found;
}

/// Moves the starts to a group's positions. One that retention has passed is kept, so that the
/// fetch reports the loss.
Result<> apply_commits(ReadPlan& plan, const std::string& group, const Offsets& committed,
                       bool only_forward) {
  for (std::size_t i = 0; i < committed.size(); ++i) {
    PlannedPartition& part = plan.parts[i];
    if (committed[i] < 0) continue;
    SLUICE_TRY(check_reached(part, committed[i], "the position of group " + group));
    part.range.from = only_forward ? std::max(part.range.from, committed[i]) : committed[i];
  }
  return {};
}

}  // namespace

Result<> check_reached(const PlannedPartition& part, Offset position, std::string_view whose) {
  if (position <= part.written) return {};
  return fail(
      Fault::Invalid,
      "{} partition {} ends at offset {}, before {} ({}): its log was truncated or replaced",
      part.partition.topic, part.partition.partition, part.written, whose, position);
}

Result<> find_ends(ReadPlan& plan, client::Source& source) {
  const auto partitions = partitions_of(plan);
  // The high watermark comes first, so that records written in between do not look held back.
  const auto written =
      SLUICE_TRY(source.offsets(partitions, client::latest_time, Isolation::Uncommitted));
  auto ends = written;
  if (plan.settings.isolation == Isolation::Committed) {
    ends = SLUICE_TRY(source.offsets(partitions, client::latest_time, Isolation::Committed));
  }
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    PlannedPartition& part = plan.parts[i];
    part.end = ends[i];
    part.written = written[i];
    if (plan.settings.follow) continue;
    const Offset held = std::min(part.written, part.range.to) - part.end;
    if (held > 0) plan.held_back[part.partition] = held;
    part.range.to = std::min(part.range.to, part.end);
  }
  return {};
}

Result<> find_bounds(ReadPlan& plan, const ReadRequest& request, client::Source& source) {
  const auto partitions = partitions_of(plan);
  const auto& time = request.search.from;
  const auto& watched = request.search.from_group;
  const bool by_default = !request.search.has_start();

  // Positions come before the ends, which a busy group would otherwise seem to have passed.
  Offsets watched_commits;
  Offsets own_commits;
  if (watched) {
    watched_commits = SLUICE_TRY(source.committed(*watched, partitions));
    if (std::ranges::all_of(watched_commits, [](Offset position) { return position < 0; })) {
      return fail(Fault::NotFound, "group {} has committed nothing here", *watched);
    }
  }
  if (request.group) own_commits = SLUICE_TRY(source.committed(*request.group, partitions));
  SLUICE_TRY(find_ends(plan, source));

  auto starts =
      SLUICE_TRY(source.offsets(partitions, client::earliest_time, Isolation::Uncommitted));
  if (time) starts = SLUICE_TRY(offsets_at(*time, partitions, starts, source));
  // What is new to a group that has run before was added since, and is read whole.
  const bool resumed =
      std::ranges::any_of(own_commits, [](Offset position) { return position >= 0; });
  const bool from_end = by_default && plan.settings.follow && !resumed;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    PlannedPartition& part = plan.parts[i];
    // A start that is not written yet is left to the scan settings, so that a range is always
    // fetchable.
    part.range.from = from_end || starts[i] < 0
                          ? part.end
                          : std::max(starts[i], std::min(plan.settings.first_offset, part.end));
  }
  if (watched) SLUICE_TRY(apply_commits(plan, *watched, watched_commits, false));
  if (request.group) SLUICE_TRY(apply_commits(plan, *request.group, own_commits, !by_default));
  return {};
}

}  // namespace sluice::scan
