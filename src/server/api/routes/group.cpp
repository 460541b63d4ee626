#include <ranges>

#include "kafka/client/group_lag.h"
#include "kafka/connect/open.h"
#include "server/api/route.h"

namespace sluice::server {
namespace {

using client::GroupSummary;

/// The named group, or with no name every group, if it uses a topic that the caller may read.
Result<std::vector<GroupSummary>> visible_groups(ApiCall& call,
                                                 const std::optional<std::string>& name) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  SLUICE_TRY(call.check(SLUICE_TRY(call.query())));
  if (name && name->contains('\0')) return fail(Fault::Invalid, "a group's name has no NUL");
  const auto admin = SLUICE_TRY(client::open_admin(cluster.connection));
  const auto names = name ? std::vector{*name} : SLUICE_TRY(admin->group_names());
  auto groups = summarize_groups(*admin, names, [&](const std::string& topic) {
    return call.rights().allows(access::Permission::Read, cluster.place, topic);
  });
  if (groups) {
    std::erase_if(*groups, [](const GroupSummary& group) { return group.partitions.empty(); });
    return groups;
  }
  const Error& error = groups.error();
  if (name || error.field(ErrorField::Group).empty()) return groups;
  // The group that failed may be one that the caller must not see.
  return fail(error.fault, "a group: {}", error.field(ErrorField::Cause));
}

json::Object summary_of(const GroupSummary& group) {
  std::vector<std::string> topics;
  for (const auto& [partition, progress] : group.partitions) {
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
  const auto groups = SLUICE_TRY(visible_groups(call, std::nullopt));
  return call.reply(json::Object().add("groups", groups | std::views::transform(summary_of)));
}

Result<> show_group(ApiCall& call) {
  const std::string& name = call.parameter("group");
  const auto groups = SLUICE_TRY(visible_groups(call, name));
  if (groups.empty())
    return fail(Fault::NotFound, "no group {} uses a topic that you may read", name);
  std::vector<json::Object> partitions;
  for (const auto& [partition, progress] : groups.front().partitions) {
    partitions.emplace_back()
        .add("topic", partition.topic)
        .add("partition", partition.partition)
        .add("committed", progress.committed)
        .add("start", progress.start)
        .add("end", progress.end)
        .add("lag", progress.lag())
        .add("status", name_of(progress.status()))
        .add("owner", progress.owner)
        .add("client", progress.client_id)
        .add("host", progress.host);
  }
  return call.reply(summary_of(groups.front()).add("partitions", partitions));
}

}  // namespace

std::vector<Route> group_routes() {
  return {{"GET", "/clusters/{cluster}/groups", "group.list", list_groups},
          {"GET", "/clusters/{cluster}/groups/{group}", "group.show", show_group}};
}

}  // namespace sluice::server
