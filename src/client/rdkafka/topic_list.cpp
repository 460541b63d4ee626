#include "client/rdkafka/topic_list.h"

#include <algorithm>

#include "base/strings.h"

namespace sluice::client::rdkafka {
namespace {

Result<std::vector<TopicLayout>> choose_topics(Admin& admin,
                                               const std::vector<std::string>& patterns,
                                               const TopicTest& visible) {
  std::vector<std::string> names = patterns;
  std::erase_if(names, is_glob);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::vector<TopicLayout> named;
  if (!names.empty()) named = SLUICE_TRY(admin.topics(names));
  if (!patterns.empty() && std::ranges::none_of(patterns, is_glob)) return named;
  return admin.topics_where([&](const std::string& name) {
    const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, name); };
    return visible(name) && (patterns.empty() || std::ranges::any_of(patterns, matches));
  });
}

std::optional<std::int64_t> estimate_records(const Topic& topic, const Positions& starts,
                                             const Positions& ends) {
  std::int64_t records = 0;
  for (PartitionId id = 0; id < topic.partitions; ++id) {
    const auto start = starts.find({topic.name, id});
    const auto end = ends.find({topic.name, id});
    if (start == starts.end() || end == ends.end()) return std::nullopt;
    records += end->second - start->second;
  }
  return records;
}

}  // namespace

Result<std::vector<TopicSummary>> list_topics(Admin& admin,
                                              const std::vector<std::string>& patterns,
                                              const TopicTest& visible) {
  const auto layouts = SLUICE_TRY(choose_topics(admin, patterns, visible));
  const Positions starts = SLUICE_TRY(admin.known_offsets(layouts, earliest_time));
  const Positions ends = SLUICE_TRY(admin.known_offsets(layouts, latest_time));
  std::vector<TopicSummary> topics;
  topics.reserve(layouts.size());
  for (const auto& [topic, leaders, replication] : layouts) {
    topics.push_back({topic, replication, estimate_records(topic, starts, ends)});
  }
  return topics;
}

}  // namespace sluice::client::rdkafka
