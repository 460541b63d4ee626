#include "app/config/config.h"

#include "app/config/sections.h"
#include "base/core/strings.h"
#include "base/core/text_file.h"
#include "kafka/client/topic_names.h"

namespace sluice::config {
namespace {

Result<server::ClusterSettings> read_served_cluster(const YamlNode& entry,
                                                    const std::string& path) {
  if (!client::is_topic_name(entry.key) || entry.key == "." || entry.key == "..") {
    return entry.refuse(
        "cannot go in a URL: a cluster's name has only letters, digits, '.', '_' and '-'");
  }
  ClusterEntry cluster = SLUICE_TRY(read_cluster_entry(entry, path, /*in_use=*/true));
  auto connection = client::resolve_settings(cluster.properties);
  if (!connection) return fail(blame_cluster(connection.error(), entry, path));
  return server::ClusterSettings{
      {cluster.name, cluster.environment}, *std::move(connection), std::move(cluster.serdes)};
}

}  // namespace

Result<YamlNode> open_file(const std::string& path) {
  const std::string text = SLUICE_TRY(read_text_file(path));
  YamlNode root = SLUICE_TRY(parse_yaml(text, path));
  SLUICE_TRY(root.expect_keys({"clusters", "masks", "roles", "index", "server", "proxy"}));
  return root;
}

Result<ClusterEntry> read_cluster(const std::string& path, const std::optional<std::string>& name) {
  const YamlNode root = SLUICE_TRY(open_file(path));
  const auto entries = SLUICE_TRY(cluster_entries(root, path));
  std::optional<ClusterEntry> chosen;
  std::vector<std::string> names;
  for (const YamlNode& entry : entries) {
    const bool in_use = name ? entry.key == *name : entries.size() == 1;
    ClusterEntry cluster = SLUICE_TRY(read_cluster_entry(entry, path, in_use));
    if (in_use) chosen = std::move(cluster);
    names.push_back(entry.key);
  }
  if (chosen) return *std::move(chosen);
  if (!name) {
    return fail(Fault::Invalid, "{} has several clusters; choose one with --cluster: {}", path,
                join(names, ", "));
  }
  return fail(Fault::NotFound, "{} has no cluster {}; it has: {}", path, *name, join(names, ", "));
}

Result<AccessSettings> read_access(const std::string& path) {
  const YamlNode root = SLUICE_TRY(open_file(path));
  const ValueReader values(path);
  AccessSettings access;
  access.data_dir = SLUICE_TRY(read_data_dir(root, values));
  access.roles = SLUICE_TRY(read_roles(root, values, std::nullopt));
  return access;
}

Result<server::ServerSettings> read_settings(const YamlNode& root, const std::string& path,
                                             std::span<const proxy::ListenerSettings> proxied) {
  // Checks the form of `proxy:`, so that a section indented by mistake does not vanish into it.
  SLUICE_TRY(proxy_section(root));
  server::ServerSettings settings;
  std::vector<access::ClusterScope> places;
  for (const YamlNode& entry : SLUICE_TRY(cluster_entries(root, path))) {
    auto cluster = read_served_cluster(entry, path);
    for (const proxy::ListenerSettings& listener : proxied) {
      const proxy::UpstreamSettings& its = listener.cluster;
      if (cluster || its.place.cluster != entry.key) continue;
      cluster = server::ClusterSettings{its.place, its.connection, its.serdes};
    }
    settings.clusters.push_back(SLUICE_TRY(std::move(cluster)));
    places.push_back(settings.clusters.back().place);
  }
  const ValueReader values(path);
  settings.masks = SLUICE_TRY(read_masks(root, values, places));
  settings.roles = SLUICE_TRY(read_roles(root, values, places));
  settings.index = SLUICE_TRY(read_index_rules(root, values, places));
  SLUICE_TRY(read_server(root, values, settings));
  return settings;
}

Result<server::ServerSettings> read_settings(const std::string& path) {
  return read_settings(SLUICE_TRY(open_file(path)), path);
}

}  // namespace sluice::config
