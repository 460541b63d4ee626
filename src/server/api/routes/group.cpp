#include "kafka/rdkafka/group_list.h"
#include "server/api/route.h"

namespace sluice::server {
namespace {

using client::rdkafka::Admin;
using client::rdkafka::GroupSummary;

/// Those of the named groups, or of all, that use a topic that the caller may read.
Result<std::vector<GroupSummary>> visible_groups(ApiCall& call,
                                                 const std::optional<std::string>& name) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  SLUICE_TRY(call.check(SLUICE_TRY(call.query())));
  if (name && name->contains('\0')) return fail(Fault::Invalid, "a group's name has no NUL");
  Admin admin = SLUICE_TRY(Admin::open(cluster.connection));
  const auto names = name ? std::vector{*name} : SLUICE_TRY(admin.group_names());
  auto groups = summarize_groups(admin, names, [&](const std::string& topic) {
    return call.rights().allows(access::Permission::Read, cluster.place, topic);
  });
  if (groups) {
    std::erase_if(*groups, [](const GroupSummary& group) { return group.partitions.empty(); });
    return groups;
  }
  // The group that failed may be a hidden one.
  std::string& message = groups.error().message;
  for (const std::string& each : names) {
    const std::string start = "group " + each + ": ";
    if (!name && message.starts_with(start)) message.replace(0, start.size(), "a group: ");
  }
  return groups;
}

json::Object summary_of(const GroupSummary& group) {
  std::vector<std::string> topics;
  for (const auto& [partition, standing] : group.partitions) {
    if (topics.empty() || topics.back() != partition.topic) topics.push_back(partition.topic);
  }
  return json::Object()
      .add("name", group.name)
      .add("state", group.state)
      .add("members", group.members)
      .add("lag", group.lag())
      .add("status", group.status().transform([](auto worst) { return name_of(worst); }))
      .add("topics", topics);
}

Result<> list_groups(ApiCall& call) {
  std::vector<json::Object> groups;
  for (const GroupSummary& group : SLUICE_TRY(visible_groups(call, std::nullopt))) {
    groups.push_back(summary_of(group));
  }
  return call.reply(json::Object().add("groups", groups));
}

Result<> show_group(ApiCall& call) {
  const std::string& name = call.parameter("group");
  const auto groups = SLUICE_TRY(visible_groups(call, name));
  if (groups.empty())
    return fail(Fault::NotFound, "no group {} uses a topic that you may read", name);
  std::vector<json::Object> partitions;
  for (const auto& [partition, standing] : groups.front().partitions) {
    partitions.emplace_back()
        .add("topic", partition.topic)
        .add("partition", partition.partition)
        .add("committed", standing.committed)
        .add("start", standing.start)
        .add("end", standing.end)
        .add("lag", standing.lag())
        .add("status", name_of(standing.status()))
        .add("owner", standing.owner)
        .add("client", standing.client_id)
        .add("host", standing.host);
  }
  return call.reply(summary_of(groups.front()).add("partitions", partitions));
}

}  // namespace

std::vector<Route> group_routes() {
  return {{"GET", "/clusters/{cluster}/groups", "group.list", list_groups},
          {"GET", "/clusters/{cluster}/groups/{group}", "group.show", show_group}};
}

}  // namespace sluice::server
