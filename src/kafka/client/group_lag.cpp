#include "kafka/client/group_lag.h"

#include <algorithm>
#include <array>
#include <set>

namespace sluice::client {
namespace {

Result<GroupSummary> summarize(Admin& admin, const ConsumerGroup& group, const TopicTest& visible) {
  GroupSummary summary{group.name, group.state};
  for (const auto& [partition, offset] : SLUICE_TRY(admin.positions(group.name))) {
    if (visible(partition.topic)) summary.partitions[partition].committed = offset;
  }
  for (const GroupMember& member : group.members) {
    bool counts = member.partitions.empty();
    for (const TopicPartition& partition : member.partitions) {
      if (!visible(partition.topic)) continue;
      PartitionLag& progress = summary.partitions[partition];
      progress.owner = member.id;
      progress.client_id = member.client_id;
      progress.host = member.host;
      counts = true;
    }
    if (counts) ++summary.members;
  }
  return summary;
}

std::set<std::string> topics_used_by(const GroupSummary& group) {
  std::set<std::string> names;
  for (const auto& entry : group.partitions) names.insert(entry.first.topic);
  return names;
}

/// A group that has never committed in a partition has all of its records still to read, also while
/// no member holds it.
void place_in_logs(GroupSummary& group, const Positions& starts, const Positions& ends) {
  for (const std::string& topic : topics_used_by(group)) {
    for (auto end = ends.lower_bound({topic, 0}); end != ends.end() && end->first.topic == topic;
         ++end) {
      const auto start = starts.find(end->first);
      if (start == starts.end()) continue;
      if (start->second == end->second && !group.partitions.contains(end->first)) continue;
      PartitionLag& progress = group.partitions[end->first];
      progress.start = start->second;
      progress.end = end->second;
    }
  }
}

/// The ends of a topic that is gone or denied stay unknown.
Result<> find_ends(Admin& admin, std::vector<GroupSummary>& groups) {
  std::set<std::string> names;
  for (const GroupSummary& group : groups) names.merge(topics_used_by(group));
  const std::vector<std::string> wanted(names.begin(), names.end());
  std::vector<TopicLayout> topics;
  for (auto& layout : SLUICE_TRY(admin.describe(wanted, usual_wait))) {
    if (layout) topics.push_back(*std::move(layout));
  }
  const Positions starts = SLUICE_TRY(admin.known_offsets(topics, earliest_time));
  const Positions ends = SLUICE_TRY(admin.known_offsets(topics, latest_time));
  for (GroupSummary& group : groups) place_in_logs(group, starts, ends);
  return {};
}

}  // namespace

std::string name_of(CommitStatus status) {
  constexpr std::array names{"caught-up", "behind", "unknown", "no-commit", "deleted", "past-end"};
  return names.at(static_cast<std::size_t>(status));
}

CommitStatus PartitionLag::status() const {
  if (!start || !end) return CommitStatus::Unknown;
  if (!committed) return CommitStatus::NoCommit;
  if (*committed > *end) return CommitStatus::PastEnd;
  if (*committed < *start) return CommitStatus::Deleted;
  return *committed == *end ? CommitStatus::CaughtUp : CommitStatus::Behind;
}

std::optional<std::int64_t> PartitionLag::lag() const {
  if (!start || !end || committed > end) return std::nullopt;
  return *end - std::max(committed.value_or(*start), *start);
}

std::optional<CommitStatus> GroupSummary::status() const {
  std::optional<CommitStatus> worst;
  for (const auto& [partition, progress] : partitions) {
    const bool has_nothing_to_commit = !progress.committed && progress.lag() == 0;
    const CommitStatus each = has_nothing_to_commit ? CommitStatus::CaughtUp : progress.status();
    worst = std::max(worst.value_or(each), each);
  }
  return worst;
}

std::optional<std::int64_t> GroupSummary::lag() const {
  std::optional<std::int64_t> total;
  for (const auto& [partition, progress] : partitions) {
    const auto behind = progress.lag();
    if (!behind) return std::nullopt;
    total = total.value_or(0) + *behind;
  }
  return total;
}

Result<std::vector<GroupSummary>> summarize_groups(Admin& admin, std::span<const std::string> names,
                                                   const TopicTest& visible) {
  std::vector<GroupSummary> summaries;
  for (const ConsumerGroup& group : SLUICE_TRY(admin.groups(names))) {
    summaries.push_back(SLUICE_TRY(summarize(admin, group, visible)));
  }
  SLUICE_TRY(find_ends(admin, summaries));
  return summaries;
}

}  // namespace sluice::client
