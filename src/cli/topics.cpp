#include <algorithm>
#include <memory>

#include "base/strings.h"
#include "cli/command.h"
#include "cli/connection_flags.h"
#include "cli/listing.h"
#include "client/rdkafka/admin.h"

namespace sluice::cli {
namespace {

using client::rdkafka::Admin;
using client::rdkafka::Positions;
using client::rdkafka::TopicLayout;

struct Flags {
  std::vector<std::string> patterns;
  ListingFlag output;
  ConnectionFlags connection;
};

/// Sorted by name. A pattern may match nothing, but a plain name must exist.
Result<std::vector<TopicLayout>> choose_topics(Admin& admin,
                                               const std::vector<std::string>& patterns) {
  std::vector<std::string> names = patterns;
  std::erase_if(names, is_glob);
  std::vector<TopicLayout> topics;
  if (!names.empty()) topics = SLUICE_TRY(admin.topics(names));
  if (patterns.empty() || names.size() < patterns.size()) topics = SLUICE_TRY(admin.topics({}));

  const auto name_of = [](const TopicLayout& layout) { return layout.topic.name; };
  std::erase_if(topics, [&](const TopicLayout& layout) {
    const auto matches = [&](const auto& pattern) {
      return glob_matches(pattern, name_of(layout));
    };
    return !patterns.empty() && std::ranges::none_of(patterns, matches);
  });
  std::ranges::sort(topics, {}, name_of);
  topics.erase(std::ranges::unique(topics, {}, name_of).begin(), topics.end());
  return topics;
}

/// The offsets that the log spans, which include markers and what compaction has removed. Nothing
/// if any partition does not say.
Listing::Number estimate_records(const client::Topic& topic, const Positions& starts,
                                 const Positions& ends) {
  std::int64_t records = 0;
  for (client::PartitionId id = 0; id < topic.partitions; ++id) {
    const auto start = starts.find({topic.name, id});
    const auto end = ends.find({topic.name, id});
    if (start == starts.end() || end == ends.end()) return std::nullopt;
    records += end->second - start->second;
  }
  return records;
}

Result<int> list_topics(const Flags& flags) {
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  const ClusterChoice cluster = SLUICE_TRY(flags.connection.resolve());
  Admin admin = SLUICE_TRY(Admin::open(cluster.settings));
  const auto topics = SLUICE_TRY(choose_topics(admin, flags.patterns));
  const Positions starts = SLUICE_TRY(admin.known_offsets(topics, client::earliest_time));
  const Positions ends = SLUICE_TRY(admin.known_offsets(topics, client::latest_time));

  Listing listing({"name", "partitions", "replication", "records"});
  for (const auto& [topic, leaders, replication] : topics) {
    listing.add({topic.name, topic.partitions, static_cast<std::int64_t>(replication),
                 estimate_records(topic, starts, ends)});
  }
  return listing.print(format);
}

}  // namespace

Action declare_topics(Command& command) {
  auto flags = std::make_shared<Flags>();
  command.argument("TOPIC", flags->patterns, "Only these names or globs");
  flags->output.declare(command);
  flags->connection.declare(command);
  command.examples({"sluice topics", "sluice topics 'orders.*' --output json"});
  return [flags] { return list_topics(*flags); };
}

}  // namespace sluice::cli
