#include "server/api/listings.h"

#include "base/core/strings.h"
#include "kafka/client/group_lag.h"
#include "kafka/connect/open.h"
#include "kafka/connect/topic_list.h"

namespace sluice::server {
namespace {

using client::GroupSummary;

/// The named group, or with no name every group, if it uses a topic that the caller may read.
Result<std::vector<GroupSummary>> visible_groups(ApiCall& call, const ServedCluster& cluster,
                                                 const std::optional<std::string>& name) {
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

}  // namespace

Result<std::vector<json::Object>> readable_topics(ApiCall& call, const ServedCluster& cluster,
                                                  const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    if (!is_glob(pattern)) SLUICE_TRY(call.require(access::Permission::Read, cluster, pattern));
  }
  const auto readable = [&](const std::string& topic) {
    return call.rights().allows(access::Permission::Read, cluster.place, topic);
  };
  std::vector<json::Object> topics;
  for (const auto& [topic, replication, records] :
       SLUICE_TRY(client::list_topics(cluster.connection, patterns, readable))) {
    topics.emplace_back()
        .add("name", topic.name)
        .add("partitions", topic.partitions)
        .add("replication", replication)
        .add("records", records)
        .add("internal", topic.internal)
        .add("masked", !call.setup().masks_for(call.rights(), cluster.place, topic.name).empty());
  }
  return topics;
}

Result<std::vector<json::Object>> readable_groups(ApiCall& call, const ServedCluster& cluster) {
  std::vector<json::Object> groups;
  for (const GroupSummary& group : SLUICE_TRY(visible_groups(call, cluster, std::nullopt)))
    groups.push_back(summary_of(group));
  return groups;
}

Result<GroupListing> readable_group(ApiCall& call, const ServedCluster& cluster,
                                    const std::string& name) {
  const auto groups = SLUICE_TRY(visible_groups(call, cluster, name));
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
  return GroupListing{summary_of(groups.front()), std::move(partitions)};
}

}  // namespace sluice::server
