#include "app/config/proxy.h"

#include <algorithm>
#include <limits>

#include "app/config/sections.h"
#include "base/core/units.h"

namespace sluice::config {
namespace {

constexpr unsigned most_threads = 1024;

Result<unsigned> thread_count(const std::string& text) {
  const auto count = positive<unsigned>(text);
  if (count && *count <= most_threads) return count;
  return fail(Fault::Invalid, "expected a whole number from 1 to {}", most_threads);
}

Result<std::size_t> frame_size(const std::string& text) {
  const std::uint64_t size = SLUICE_TRY(parse_size(text));
  if (size > 0 && size <= std::numeric_limits<std::int32_t>::max()) return size;
  return fail(Fault::Invalid, "expected a size above 0 and below 2GiB");
}

Result<proxy::ProxyLimits> read_proxy_limits(const YamlNode& node, const ValueReader& values) {
  proxy::ProxyLimits limits;
  SLUICE_TRY(values.fill(node, "max_frame", frame_size, limits.max_frame));
  SLUICE_TRY(values.fill(node, "max_connections", positive<unsigned>, limits.max_connections));
  SLUICE_TRY(values.fill(node, "filter_timeout", positive_duration, limits.filter_timeout));
  SLUICE_TRY(values.fill(node, "stall_timeout", positive_duration, limits.stall_timeout));
  SLUICE_TRY(values.fill(node, "connect_timeout", positive_duration, limits.connect_timeout));
  SLUICE_TRY(values.fill(node, "drain_timeout", parse_duration, limits.drain_timeout));
  return limits;
}

Result<std::vector<std::string>> read_plugins(const YamlNode& list, const ValueReader& values) {
  std::vector<std::string> paths;
  if (list.kind != YamlNode::Kind::Scalar && list.children.empty()) return paths;
  for (const YamlNode& item : SLUICE_TRY(list.items()))
    paths.push_back(SLUICE_TRY(values.path(item)));
  return paths;
}

/// Reads the masks and the roles. They may name any cluster of the file, so this also reads each
/// cluster's environment.
Result<> read_policy(const YamlNode& root, std::span<const YamlNode> clusters,
                     const ValueReader& values, proxy::ProxySettings& settings) {
  std::vector<access::ClusterScope> places;
  bool all_known = true;
  for (const YamlNode& entry : clusters) {
    const auto environment = values.text_under(entry, "environment");
    all_known = all_known && environment.has_value();
    places.push_back({entry.key, environment.value_or(std::nullopt).value_or("")});
  }
  settings.masks = SLUICE_TRY(read_masks(root, values, places));
  settings.roles =
      SLUICE_TRY(read_roles(root, values, all_known ? std::optional(places) : std::nullopt));
  return {};
}

/// Gives each listener its cluster. Listeners on one cluster share its login.
Result<> read_clusters(const YamlNode& listeners, std::span<const YamlNode> clusters,
                       const std::string& path, proxy::ProxySettings& settings) {
  std::vector<std::string> names;
  std::ranges::transform(clusters, std::back_inserter(names), &YamlNode::key);
  std::vector<std::string> chosen;
  for (const YamlNode& node : listeners.children) {
    if (names.size() > 1 && node.find("cluster") == nullptr) {
      return node.refuse("needs cluster in each listener, as the file has several");
    }
    chosen.push_back(names.front());
    SLUICE_TRY(ValueReader(path).fill(node, "cluster", one_of(names, "cluster"), chosen.back()));
  }
  for (const YamlNode& entry : clusters) {
    const bool in_use = std::ranges::contains(chosen, entry.key);
    ClusterEntry cluster = SLUICE_TRY(read_cluster_entry(entry, path, in_use));
    if (!in_use) continue;
    const auto proxied = resolve_proxied(std::move(cluster));
    if (!proxied) return fail(blame_cluster(proxied.error(), entry, path));
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (chosen[i] == entry.key) settings.listeners[i].cluster = *proxied;
    }
  }
  return {};
}

/// Tells the listeners which topic `server.audit` names. Two clusters in the file may be the same
/// brokers, so a topic of that name is guarded on every one.
Result<> read_audit_topic(const YamlNode& root, const ValueReader& values,
                          proxy::ProxySettings& settings) {
  const YamlNode* const server = root.find("server");
  const YamlNode* const audit = server == nullptr ? nullptr : server->find("audit");
  if (audit == nullptr) return {};
  const auto topic = SLUICE_TRY(values.text_under(*audit, "topic"));
  for (proxy::ListenerSettings& listener : settings.listeners) listener.cluster.audit_topic = topic;
  return {};
}

}  // namespace

Result<const YamlNode*> proxy_section(const YamlNode& root) {
  const YamlNode* const node = root.find("proxy");
  if (node == nullptr) return nullptr;
  SLUICE_TRY(node->expect_map());
  if (node->children.empty()) return nullptr;
  if (node->find("header") != nullptr || node->find("from") != nullptr) {
    return node->refuse("is for the Kafka proxy; a reverse proxy goes under server.sign_in");
  }
  SLUICE_TRY(node->expect_keys({"listeners", "metrics", "plugins", "threads", "limits"}));
  if (const YamlNode* limits = node->find("limits")) {
    SLUICE_TRY(limits->expect_keys({"max_frame", "max_connections", "filter_timeout",
                                    "stall_timeout", "connect_timeout", "drain_timeout"}));
  }
  const YamlNode& listeners = *SLUICE_TRY(node->need("listeners"));
  if (listeners.kind != YamlNode::Kind::List) {
    return listeners.refuse("must be a list, in which each listener starts with \"- \"");
  }
  for (const YamlNode& listener : SLUICE_TRY(listeners.items())) {
    SLUICE_TRY(check_listener_form(listener));
  }
  return node;
}

Result<proxy::ProxySettings> read_proxy_settings(const YamlNode& root, const std::string& path) {
  const YamlNode* const node = SLUICE_TRY(proxy_section(root));
  if (node == nullptr) return fail(Fault::Invalid, "{} has no proxy section with listeners", path);
  const auto clusters = SLUICE_TRY(cluster_entries(root, path));
  const ValueReader values(path);
  proxy::ProxySettings settings;
  settings.directory = values.directory().empty() ? "." : values.directory().string();
  SLUICE_TRY(read_policy(root, clusters, values, settings));
  SLUICE_TRY(values.fill(*node, "metrics", parse_host_and_port, settings.metrics));
  SLUICE_TRY(values.fill(*node, "threads", thread_count, settings.threads));
  if (const YamlNode* plugins = node->find("plugins")) {
    settings.plugins = SLUICE_TRY(read_plugins(*plugins, values));
  }
  if (const YamlNode* limits = node->find("limits")) {
    settings.limits = SLUICE_TRY(read_proxy_limits(*limits, values));
  }
  const YamlNode& listeners = *node->find("listeners");
  for (const YamlNode& listener : listeners.children) {
    settings.listeners.push_back(SLUICE_TRY(read_listener(listener, values, settings)));
  }
  SLUICE_TRY(read_clusters(listeners, clusters, path, settings));
  SLUICE_TRY(read_audit_topic(root, values, settings));
  return settings;
}

Result<proxy::ProxySettings> read_proxy_settings(const std::string& path) {
  return read_proxy_settings(SLUICE_TRY(open_file(path)), path);
}

}  // namespace sluice::config
