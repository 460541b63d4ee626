#include "base/core/strings.h"
#include "formats/serde/built_in.h"
#include "kafka/connect/open.h"
#include "server/api/listings.h"
#include "server/api/route.h"

namespace sluice::server {
namespace {

using access::Permission;
using serde::Side;

Result<> list_clusters(ApiCall& call) {
  SLUICE_TRY(call.check(SLUICE_TRY(call.query())));
  std::vector<json::Object> clusters;
  for (const ServedCluster& cluster : call.setup().clusters) {
    if (!call.rights().allows_somewhere(Permission::Read, cluster.place) &&
        !call.rights().allows_somewhere(Permission::Write, cluster.place)) {
      continue;
    }
    clusters.emplace_back()
        .add("name", cluster.place.cluster)
        .add("environment", cluster.place.environment)
        .add("registry", cluster.registry != nullptr);
  }
  return call.reply(json::Object().add("clusters", clusters));
}

Result<> list_topics(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(call.cluster());
  json::Members query = SLUICE_TRY(call.query());
  const std::string names = query.text("names").value_or("");
  SLUICE_TRY(call.check(query));
  std::vector<std::string> patterns;
  for (const std::string_view piece : split(names, ',')) {
    if (!trim(piece).empty()) patterns.emplace_back(trim(piece));
  }
  const auto topics = SLUICE_TRY(readable_topics(call, cluster, patterns));
  return call.reply(json::Object().add("topics", topics));
}

/// The cluster, if the caller may read or write the topic at `{topic}`.
Result<const ServedCluster*> cluster_of_topic(ApiCall& call) {
  const ServedCluster* const cluster = SLUICE_TRY(call.cluster());
  const std::string& topic = call.parameter("topic");
  const bool writes = call.rights().allows(Permission::Write, cluster->place, topic);
  SLUICE_TRY(call.require(writes ? Permission::Write : Permission::Read, *cluster, topic));
  SLUICE_TRY(call.check(SLUICE_TRY(call.query())));
  return cluster;
}

json::Object describe(const mask::Mask& mask) {
  json::Object object;
  object.add("name", mask.name);
  for (const auto& [side, part] :
       {std::pair("key", &mask.spec.key), std::pair("value", &mask.spec.value)}) {
    part->whole || !part->except.empty() ? object.add(side, true) : object.add(side, part->paths);
  }
  const mask::MaskSpec& spec = mask.spec;
  if (!spec.key.except.empty() || !spec.value.except.empty() || !spec.headers_except.empty()) {
    object.add("except", json::Object()
                             .add("key", spec.key.except)
                             .add("value", spec.value.except)
                             .add("headers", spec.headers_except));
  }
  return object.add("headers", mask.headers);
}

Result<std::vector<json::Object>> describe_partitions(client::Admin& admin,
                                                      const client::TopicLayout& layout) {
  const auto starts = SLUICE_TRY(admin.known_offsets({&layout, 1}, client::earliest_time));
  const auto ends = SLUICE_TRY(admin.known_offsets({&layout, 1}, client::latest_time));
  std::vector<json::Object> partitions;
  for (client::PartitionId id = 0; id < layout.topic.partitions; ++id) {
    const auto among = [&](const client::Positions& positions) {
      const auto found = positions.find({layout.topic.name, id});
      return found != positions.end() ? std::optional(found->second) : std::nullopt;
    };
    const std::int32_t leader = layout.leaders[static_cast<std::size_t>(id)];
    partitions.emplace_back()
        .add("id", id)
        .add("leader", leader >= 0 ? std::optional(leader) : std::nullopt)
        .add("start", among(starts))
        .add("end", among(ends));
  }
  return partitions;
}

Result<> show_topic(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(cluster_of_topic(call));
  const std::string& topic = call.parameter("topic");
  const auto admin = SLUICE_TRY(client::open_admin(cluster.connection));
  const auto described = SLUICE_TRY(admin->describe({&topic, 1}, client::usual_wait));
  const client::TopicLayout layout = SLUICE_TRY(described.front());
  const auto partitions = SLUICE_TRY(describe_partitions(*admin, layout));

  std::vector<std::string_view> permissions;
  for (const Permission permission : access::all_permissions) {
    if (call.rights().allows(permission, cluster.place, topic)) {
      permissions.push_back(name_of(permission));
    }
  }
  std::vector<json::Object> masks;
  for (const auto& mask : call.setup().masks_for(call.rights(), cluster.place, topic)) {
    masks.push_back(describe(*mask));
  }
  return call.reply(json::Object()
                        .add("name", topic)
                        .add("replication", layout.replication)
                        .add("partitions", partitions)
                        .add("permissions", permissions)
                        .add("masks", masks));
}

/// The serdes of one side. The first is the topic's own, as far as its rule or its subject tells,
/// and so the one that a mask runs on. A registry that is down sets `warning`, and is not waited
/// for again.
Result<std::vector<json::Object>> describe_serdes(const serde::Catalog& catalog,
                                                  const std::string& topic, Side side,
                                                  std::optional<std::string>& warning) {
  std::vector<std::string> names;
  if (!warning) {
    auto offered = catalog.offered(topic, side);
    if (!offered) warning = offered.error().message;
    names = std::move(offered).value_or(names);
  }
  if (warning) {
    const std::string own(SLUICE_TRY(catalog.own(topic, side))->name());
    names = serde::built_in_names(topic);
    std::erase(names, own);
    names.insert(names.begin(), own);
  }
  std::vector<json::Object> serdes;
  for (const std::string& name : names) {
    const serde::SerdePtr plain = serde::find(name);
    serdes.emplace_back().add("name", name).add("writable", !plain || !plain->traits().read_only);
  }
  return serdes;
}

Result<> list_serdes(ApiCall& call) {
  const ServedCluster& cluster = *SLUICE_TRY(cluster_of_topic(call));
  const std::string& topic = call.parameter("topic");
  json::Object answer;
  std::optional<std::string> warning;
  for (const Side side : {Side::Key, Side::Value}) {
    const auto serdes = SLUICE_TRY(describe_serdes(cluster.catalog, topic, side, warning));
    answer.add(side == Side::Key ? "key" : "value", serdes);
  }
  return call.reply(answer.add_if("warning", warning));
}

}  // namespace

std::vector<Route> cluster_routes() {
  return {{"GET", "/clusters", "cluster.list", list_clusters},
          {"GET", "/clusters/{cluster}/topics", "topic.list", list_topics},
          {"GET", "/clusters/{cluster}/topics/{topic}", "topic.show", show_topic},
          {"GET", "/clusters/{cluster}/topics/{topic}/serdes", "serde.list", list_serdes}};
}

}  // namespace sluice::server
