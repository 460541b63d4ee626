#include "kafka/connect/topic_list.h"

#include <algorithm>
#include <future>

#include "base/core/strings.h"
#include "kafka/direct/offsets.h"

namespace sluice::client {
namespace {

using namespace std::chrono_literals;
using direct::Clock;
using rdkafka::Positions;
using rdkafka::TopicTest;
using Summaries = std::vector<TopicSummary>;

constexpr auto layout_wait = 2s;
constexpr auto offsets_wait = 5s;
/// How long partitions that are between leaders are waited for.
constexpr auto settle_time = 1s;
constexpr std::size_t partitions_per_request = 2000;

struct Bounds {
  Positions starts;
  Positions ends;
};

std::optional<std::int64_t> estimate_records(const Topic& topic, const Bounds& bounds) {
  std::int64_t records = 0;
  for (PartitionId id = 0; id < topic.partitions; ++id) {
    const auto start = bounds.starts.find({topic.name, id});
    const auto end = bounds.ends.find({topic.name, id});
    if (start == bounds.starts.end() || end == bounds.ends.end()) return std::nullopt;
    records += end->second - start->second;
  }
  return records;
}

/// As many as the leader tells in time.
Bounds ask_leader(direct::BrokerPool& cluster, const net::Address& leader,
                  std::span<const direct::OffsetQuery> queries) {
  Bounds bounds;
  const auto deadline = Clock::now() + offsets_wait;
  while (!queries.empty() && Clock::now() < deadline) {
    const auto some = queries.first(std::min(queries.size(), partitions_per_request));
    queries = queries.subspan(some.size());
    for (const std::int64_t time : {earliest_time, latest_time}) {
      const auto found =
          list_offsets(cluster, leader, some, time, Isolation::Uncommitted, offsets_wait);
      if (!found) break;
      Positions& into = time == earliest_time ? bounds.starts : bounds.ends;
      for (std::size_t i = 0; i < some.size(); ++i) into[some[i].partition] = (*found)[i];
    }
  }
  return bounds;
}

Bounds ask_leaders(direct::BrokerPool& cluster, const direct::ClusterMetadata& layout) {
  std::map<net::Address, std::vector<direct::OffsetQuery>> shares;
  for (const auto& [name, each] : layout) {
    for (PartitionId id = 0; id < each.topic.partitions; ++id) {
      const auto leader = each.leader_of(id);
      if (leader) shares[leader->address].push_back({{name, id}, leader->epoch});
    }
  }
  std::vector<std::future<Bounds>> answers;
  answers.reserve(shares.size());
  for (const auto& share : shares) {
    answers.push_back(std::async(std::launch::async,
                                 [&] { return ask_leader(cluster, share.first, share.second); }));
  }
  Bounds all;
  for (auto& answer : answers) {
    Bounds some = answer.get();
    all.starts.merge(some.starts);
    all.ends.merge(some.ends);
  }
  return all;
}

/// Nothing when the cluster or a topic is in trouble.
std::optional<Summaries> list_directly(const ConnectionSettings& settings,
                                       const std::vector<std::string>& names,
                                       const TopicTest& wanted) {
  direct::BrokerPool cluster(settings);
  for (const auto deadline = Clock::now() + settle_time;; cluster.signal().sleep(200ms)) {
    auto layout = cluster.layout({}, layout_wait);
    if (!layout) return std::nullopt;
    std::erase_if(*layout, [&](const auto& entry) { return !wanted(entry.first); });
    if (std::ranges::any_of(*layout,
                            [](const auto& entry) { return entry.second.error.has_value(); }) ||
        std::ranges::any_of(names, [&](const auto& name) { return !layout->contains(name); })) {
      return std::nullopt;
    }
    const Bounds bounds = ask_leaders(cluster, *layout);
    Summaries topics;
    for (const auto& [name, each] : *layout) {
      topics.push_back({each.topic, each.replication, estimate_records(each.topic, bounds)});
    }
    const auto is_counted = [](const TopicSummary& each) { return each.records.has_value(); };
    if (std::ranges::all_of(topics, is_counted) || Clock::now() >= deadline) return topics;
  }
}

Result<Summaries> list_through_librdkafka(const ConnectionSettings& settings,
                                          const std::vector<std::string>& names,
                                          const TopicTest& wanted) {
  auto admin = SLUICE_TRY(rdkafka::Admin::open(settings));
  if (!names.empty()) SLUICE_TRY(admin.topics(names));
  const auto layouts = SLUICE_TRY(admin.topics_where(wanted));
  Bounds bounds;
  bounds.starts = SLUICE_TRY(admin.known_offsets(layouts, earliest_time));
  bounds.ends = SLUICE_TRY(admin.known_offsets(layouts, latest_time));
  Summaries topics;
  topics.reserve(layouts.size());
  for (const auto& [topic, leaders, replication] : layouts) {
    topics.push_back({topic, replication, estimate_records(topic, bounds)});
  }
  return topics;
}

}  // namespace

Result<Summaries> list_topics(const ConnectionSettings& settings,
                              const std::vector<std::string>& patterns, const TopicTest& visible) {
  std::vector<std::string> names = patterns;
  std::erase_if(names, is_glob);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  const TopicTest wanted = [&](const std::string& name) {
    const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, name); };
    return visible(name) && (patterns.empty() || std::ranges::any_of(patterns, matches));
  };
  // librdkafka's time grows with the square of the number of partitions. But it speaks every login,
  // waits out trouble, and names its cause.
  if (!settings.librdkafka_only) {
    if (auto topics = list_directly(settings, names, wanted)) return *std::move(topics);
  }
  return list_through_librdkafka(settings, names, wanted);
}

}  // namespace sluice::client
