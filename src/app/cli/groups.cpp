#include <memory>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/listing.h"
#include "kafka/client/group_lag.h"
#include "kafka/connect/open.h"

namespace sluice::cli {
namespace {

struct GroupsFlags {
  std::optional<std::string> name;
  ListingFlag output;
  ConnectionFlags connection;
};

Result<Listing> list_groups(client::Admin& admin) {
  const auto names = SLUICE_TRY(admin.group_names());
  Listing listing({"name", "state", "members", "lag", "status"});
  for (const auto& group : SLUICE_TRY(summarize_groups(admin, names))) {
    const auto status = group.status().transform([](auto worst) { return name_of(worst); });
    listing.add({group.name, group.state, group.members, group.lag(), status});
  }
  return listing;
}

Result<Listing> show_group(client::Admin& admin, const std::string& name) {
  const auto groups = SLUICE_TRY(summarize_groups(admin, {&name, 1}));
  if (groups[0].state == "Dead") return fail(Fault::NotFound, "group {} does not exist", name);
  Listing listing({"topic", "partition", "committed", "end", "lag", "owner", "client", "host",
                   "start", "status"});
  for (const auto& [partition, progress] : groups[0].partitions) {
    listing.add({partition.topic, partition.partition, progress.committed, progress.end,
                 progress.lag(), progress.owner, progress.client_id, progress.host, progress.start,
                 name_of(progress.status())});
  }
  return listing;
}

Result<int> run_groups(const GroupsFlags& flags) {
  const ListingFormat format = SLUICE_TRY(flags.output.resolve());
  if (flags.name == "") return fail(Fault::Invalid, "the group's name is empty");
  const ClusterChoice cluster = SLUICE_TRY(flags.connection.resolve());
  const auto admin = SLUICE_TRY(client::open_admin(cluster.settings));
  return SLUICE_TRY(flags.name ? show_group(*admin, *flags.name) : list_groups(*admin))
      .print(format);
}

}  // namespace

CommandAction declare_groups(Command& command) {
  auto flags = std::make_shared<GroupsFlags>();
  command.argument("NAME", flags->name, "Show this group, partition by partition");
  flags->output.declare(command);
  flags->connection.declare(command);
  command.examples({"sluice groups", "sluice groups billing --output json"});
  return [flags] { return run_groups(*flags); };
}

}  // namespace sluice::cli
