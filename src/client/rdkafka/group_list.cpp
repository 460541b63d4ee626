#include "client/rdkafka/group_list.h"

#include <algorithm>
#include <set>

namespace sluice::client::rdkafka {
namespace {

Result<GroupSummary> summarize(Admin& admin, const Group& group, const TopicTest& visible) {
  GroupSummary summary{group.name, group.state};
  for (const auto& [partition, offset] : SLUICE_TRY(admin.positions(group.name))) {
    if (visible(partition.topic)) summary.partitions[partition].committed = offset;
  }
  for (const GroupMember& member : group.members) {
    bool counts = member.partitions.empty();
    for (const TopicPartition& partition : member.partitions) {
      if (!visible(partition.topic)) continue;
      Standing& standing = summary.partitions[partition];
      standing.owner = member.id;
      standing.client_id = member.client_id;
      standing.host = member.host;
      counts = true;
    }
    if (counts) ++summary.members;
  }
  return summary;
}

/// The end of a topic that is gone or denied stays unknown.
Result<> find_ends(Admin& admin, std::vector<GroupSummary>& groups) {
  std::set<std::string> names;
  for (const GroupSummary& group : groups) {
    for (const auto& entry : group.partitions) names.insert(entry.first.topic);
  }
  const std::vector<std::string> wanted(names.begin(), names.end());
  std::vector<TopicLayout> topics;
  for (auto& layout : SLUICE_TRY(admin.describe(wanted))) {
    if (layout) topics.push_back(*std::move(layout));
  }
  const Positions ends = SLUICE_TRY(admin.known_offsets(topics, latest_time));
  for (GroupSummary& group : groups) {
    for (auto& [partition, standing] : group.partitions) {
      if (const auto end = ends.find(partition); end != ends.end()) standing.end = end->second;
    }
  }
  return {};
}

}  // namespace

std::optional<std::int64_t> Standing::lag() const {
  if (!committed || !end) return std::nullopt;
  return std::max<std::int64_t>(*end - *committed, 0);
}

std::optional<std::int64_t> GroupSummary::lag() const {
  std::optional<std::int64_t> total;
  for (const auto& [partition, standing] : partitions) {
    if (!standing.committed) continue;
    const auto behind = standing.lag();
    if (!behind) return std::nullopt;
    total = total.value_or(0) + *behind;
  }
  return total;
}

Result<std::vector<GroupSummary>> summarize_groups(Admin& admin, std::span<const std::string> names,
                                                   const TopicTest& visible) {
  std::vector<GroupSummary> summaries;
  for (const Group& group : SLUICE_TRY(admin.groups(names))) {
    summaries.push_back(SLUICE_TRY(summarize(admin, group, visible)));
  }
  SLUICE_TRY(find_ends(admin, summaries));
  return summaries;
}

}  // namespace sluice::client::rdkafka
