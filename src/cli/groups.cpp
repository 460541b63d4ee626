#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "cli/command.h"
#include "cli/connection_flags.h"
#include "cli/listing.h"
#include "client/rdkafka/admin.h"

namespace sluice::cli {
namespace {

using client::TopicPartition;
using client::rdkafka::Admin;
using client::rdkafka::Group;
using client::rdkafka::GroupMember;
using client::rdkafka::Positions;

struct Flags {
  std::optional<std::string> name;
  ListingFlag output;
  ConnectionFlags connection;
};

/// Where a group stands in one partition.
struct Standing {
  Listing::Number committed;
  Listing::Number end;
  const GroupMember* owner = nullptr;

  [[nodiscard]] Listing::Number lag() const {
    if (!committed || !end) return std::nullopt;
    return std::max<std::int64_t>(*end - *committed, 0);
  }
};

/// Each partition that a group has committed or holds.
using Standings = std::map<TopicPartition, Standing>;

/// For each of `groups`, which the result points into.
Result<std::vector<Standings>> find_standings(Admin& admin, const std::vector<Group>& groups) {
  std::vector<Standings> all;
  std::set<std::string> names;
  for (const Group& group : groups) {
    Standings& standings = all.emplace_back();
    for (const auto& [partition, offset] : SLUICE_TRY(admin.positions(group.name))) {
      standings[partition].committed = offset;
    }
    for (const GroupMember& member : group.members) {
      for (const auto& partition : member.partitions) standings[partition].owner = &member;
    }
    for (const auto& entry : standings) names.insert(entry.first.topic);
  }

  // The end of a topic that is gone or denied stays unknown.
  const std::vector<std::string> wanted(names.begin(), names.end());
  std::vector<client::rdkafka::TopicLayout> topics;
  for (auto& layout : SLUICE_TRY(admin.describe(wanted))) {
    if (layout) topics.push_back(*std::move(layout));
  }
  const Positions ends = SLUICE_TRY(admin.known_offsets(topics, client::latest_time));
  for (Standings& standings : all) {
    for (auto& [partition, standing] : standings) {
      if (const auto end = ends.find(partition); end != ends.end()) standing.end = end->second;
    }
  }
  return all;
}

/// Over the committed partitions. Nothing if there are none, or if one's end is unknown.
Listing::Number total_lag(const Standings& standings) {
  Listing::Number total;
  for (const auto& [partition, standing] : standings) {
    if (!standing.committed) continue;
    if (!standing.end) return std::nullopt;
    total = total.value_or(0) + *standing.lag();
  }
  return total;
}

Result<Listing> list_groups(Admin& admin) {
  const auto names = SLUICE_TRY(admin.group_names());
  const auto groups = SLUICE_TRY(admin.groups(names));
  const auto standings = SLUICE_TRY(find_standings(admin, groups));
  Listing listing({"name", "state", "members", "lag"});
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto& [name, state, members] = groups[i];
    listing.add({name, state, std::ssize(members), total_lag(standings[i])});
  }
  return listing;
}

Result<Listing> show_group(Admin& admin, const std::string& name) {
  const auto groups = SLUICE_TRY(admin.groups({&name, 1}));
  if (groups[0].state == "Dead") return fail(Fault::NotFound, "group {} does not exist", name);
  const auto standings = SLUICE_TRY(find_standings(admin, groups));
  Listing listing({"topic", "partition", "committed", "end", "lag", "owner", "client", "host"});
  for (const auto& [partition, standing] : standings[0]) {
    const GroupMember* owner = standing.owner;
    listing.add({partition.topic, partition.partition, standing.committed, standing.end,
                 standing.lag(), owner ? owner->id : Listing::Text(),
                 owner ? owner->client_id : Listing::Text(),
                 owner ? owner->host : Listing::Text()});
  }
  return listing;
}

Result<int> run_groups(const Flags& flags) {
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  if (flags.name == "") return fail(Fault::Invalid, "the group's name is empty");
  const ClusterChoice cluster = SLUICE_TRY(flags.connection.resolve());
  Admin admin = SLUICE_TRY(Admin::open(cluster.settings));
  return SLUICE_TRY(flags.name ? show_group(admin, *flags.name) : list_groups(admin)).print(format);
}

}  // namespace

Action declare_groups(Command& command) {
  auto flags = std::make_shared<Flags>();
  command.argument("NAME", flags->name, "Show this group, partition by partition");
  flags->output.declare(command);
  flags->connection.declare(command);
  command.examples({"sluice groups", "sluice groups billing --output json"});
  return [flags] { return run_groups(*flags); };
}

}  // namespace sluice::cli
