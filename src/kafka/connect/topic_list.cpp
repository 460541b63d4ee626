#include "kafka/connect/topic_list.h"

#include <algorithm>
#include <future>

#include "base/core/strings.h"
#include "kafka/direct/offsets.h"
#include "kafka/rdkafka/admin.h"

namespace sluice::client {
namespace {

using namespace std::chrono_literals;
using Summaries = std::vector<TopicSummary>;

constexpr auto metadata_wait = 2s;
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

/// The first and last offsets of as many partitions as their leader tells in time.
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

Bounds ask_leaders(direct::BrokerPool& cluster, const direct::ClusterMetadata& metadata) {
  std::map<net::Address, std::vector<direct::OffsetQuery>> shares;
  for (const auto& [name, each] : metadata) {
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

/// Fails at the first trouble with the cluster or a topic, without trying again.
Result<Summaries> list_directly(const ConnectionSettings& settings,
                                const std::vector<std::string>& names, const TopicTest& wanted) {
  direct::BrokerPool cluster(settings);
  for (const auto deadline = Clock::now() + settle_time;; cluster.signal().sleep(200ms)) {
    auto metadata = SLUICE_TRY(cluster.metadata({}, metadata_wait));
    std::erase_if(metadata, [&](const auto& entry) { return !wanted(entry.first); });
    for (const auto& [name, each] : metadata) {
      if (each.error) return fail(*each.error);
    }
    // A list of all topics does not tell a missing topic from a denied one.
    if (std::ranges::any_of(names, [&](const auto& name) { return !metadata.contains(name); })) {
      return fail(Fault::Unsupported, "a named topic is not listed");
    }
    const Bounds bounds = ask_leaders(cluster, metadata);
    Summaries topics;
    for (const auto& [name, each] : metadata) {
      topics.push_back({each.topic, each.replication, estimate_records(each.topic, bounds)});
    }
    const auto is_counted = [](const TopicSummary& each) { return each.records.has_value(); };
    if (std::ranges::all_of(topics, is_counted) || Clock::now() >= deadline) return topics;
  }
}

Result<Summaries> list_through_librdkafka(const ConnectionSettings& settings,
                                          const std::vector<std::string>& names,
                                          const TopicTest& wanted) {
  auto admin = SLUICE_TRY(rdkafka::RdkafkaAdmin::open(settings));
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
  // librdkafka comes second, as its time grows with the square of the number of partitions. But it
  // speaks every login, and waits out trouble.
  if (settings.librdkafka_only) return list_through_librdkafka(settings, names, wanted);
  auto first = list_directly(settings, names, wanted);
  if (first) return first;
  auto second = list_through_librdkafka(settings, names, wanted);
  // Where librdkafka only gets no answer, the direct client may know why, as for a TLS mismatch.
  const Fault fault = first.error().fault;
  const bool certain = fault != Fault::Unavailable && fault != Fault::Unsupported;
  if (!second && second.error().fault == Fault::Unavailable && certain) return first;
  return second;
}

}  // namespace sluice::client
