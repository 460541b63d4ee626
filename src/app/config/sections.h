#pragma once

// One reader for each section of the file. Each takes the file's root.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/config/config.h"
#include "app/config/values.h"
#include "app/config/yaml.h"
#include "proxy/runtime/settings.h"
#include "sluice/result.h"

namespace sluice::config {

/// The file's root, which has no unknown section.
Result<Node> open_file(const std::string& path);

/// The entries of `clusters:`. There is at least one.
Result<std::span<const Node>> cluster_entries(const Node& root, const std::string& path);

/// Of one that is not `in_use`, it checks only the form.
Result<Cluster> read_cluster_entry(const Node& entry, const std::string& path, bool in_use);

/// `error` with the place of the cluster's `entry`, unless it names a line of the file itself.
Error blame_cluster(const Error& error, const Node& entry, const std::string& path);

/// In the file's order, as are the paths of each.
Result<std::vector<mask::MaskPtr>> read_masks(const Node& root, const Values& values,
                                                const std::vector<access::Place>& places);

/// With `places`, each grant has to apply to one of them.
Result<access::Roles> read_roles(const Node& root, const Values& values,
                                 const std::optional<std::vector<access::Place>>& places);

/// The names under `key` of `map`, each of which is one of `roles`. There may be none.
Result<std::vector<std::string>> read_role_names(const Node& map, std::string_view key,
                                                 const Values& values, const access::Roles& roles);

/// The `certificate` and `key` of `node`, which have to load.
Result<http::TlsFiles> read_tls_files(const Node& node, const Values& values);

Result<std::string> read_data_dir(const Node& root, const Values& values);

/// Adds `server:` to `settings`, which has its clusters and roles.
Result<> read_server(const Node& root, const Values& values, server::Settings& settings);

Result<server::Limits> read_limits(const Node& limits, const Values& values);

/// All that `sluice serve` takes. The cluster of a listener in `proxied` is read as the proxy reads
/// it, if that is the only way.
Result<server::Settings> read_settings(const Node& root, const std::string& path,
                                       std::span<const proxy::ListenerSettings> proxied = {});

/// With its form checked, but none of its values. Null when it is absent or empty.
Result<const Node*> proxy_section(const Node& root);

Result<> check_listener_form(const Node& node);

/// One entry of `listeners:` whose form has been checked, but for its cluster. `others` has the
/// roles, the metrics and the earlier listeners.
Result<proxy::ListenerSettings> read_listener(const Node& node, const Values& values,
                                              const proxy::Settings& others);

Result<proxy::Settings> read_proxy_settings(const Node& root, const std::string& path);

}  // namespace sluice::config
