#pragma once

// The readers of the file's sections, for use within this library. `path` names the file.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/config/config.h"
#include "app/config/value_reader.h"
#include "app/config/yaml.h"
#include "proxy/runtime/settings.h"
#include "sluice/result.h"

namespace sluice::config {

/// Reads and parses the file, and refuses an unknown section.
Result<YamlNode> open_file(const std::string& path);

/// The entries of `clusters:`. There is at least one.
Result<std::span<const YamlNode>> cluster_entries(const YamlNode& root, const std::string& path);

/// Reads one entry of `clusters:`. Unless it is `in_use`, only its form is checked.
Result<ClusterEntry> read_cluster_entry(const YamlNode& entry, const std::string& path,
                                        bool in_use);

/// An error from resolving a cluster's properties, with the line of the cluster's `entry` before
/// it, unless it already names a line of the file.
Error blame_cluster(const Error& error, const YamlNode& entry, const std::string& path);

/// The masks, and the paths of each, in the file's order.
Result<std::vector<mask::MaskPtr>> read_masks(const YamlNode& root, const ValueReader& values,
                                              const std::vector<access::ClusterScope>& places);

/// The entries of `index:`, in the file's order.
Result<std::vector<server::IndexRule>> read_index_rules(
    const YamlNode& root, const ValueReader& values,
    const std::vector<access::ClusterScope>& places);

/// The roles. With `places`, each grant has to apply to one of those clusters.
Result<access::Roles> read_roles(const YamlNode& root, const ValueReader& values,
                                 const std::optional<std::vector<access::ClusterScope>>& places);

/// The names under `key` of `map`, each of which is one of `roles`. There may be none.
Result<std::vector<std::string>> read_role_names(const YamlNode& map, std::string_view key,
                                                 const ValueReader& values,
                                                 const access::Roles& roles);

/// The `certificate` and `key` of `node`, which have to load.
Result<http::TlsFiles> read_tls_files(const YamlNode& node, const ValueReader& values);

Result<std::string> read_data_dir(const YamlNode& root, const ValueReader& values);

/// Adds `server:` to `settings`, which has its clusters and roles.
Result<> read_server(const YamlNode& root, const ValueReader& values,
                     server::ServerSettings& settings);

/// Reads all that `sluice serve` takes. A cluster that only the proxy can use, as it has no login,
/// is taken from its listener in `proxied`.
Result<server::ServerSettings> read_settings(const YamlNode& root, const std::string& path,
                                             std::span<const proxy::ListenerSettings> proxied = {});

/// The `proxy:` section, with its form checked but not its values. Null when it is absent or empty.
Result<const YamlNode*> proxy_section(const YamlNode& root);

Result<> check_listener_form(const YamlNode& node);

/// Reads an entry of `listeners:` that has passed `check_listener_form`, but leaves its cluster
/// unset. `others` has the roles, the metrics address and the earlier listeners.
Result<proxy::ListenerSettings> read_listener(const YamlNode& node, const ValueReader& values,
                                              const proxy::ProxySettings& others);

Result<proxy::ProxySettings> read_proxy_settings(const YamlNode& root, const std::string& path);

}  // namespace sluice::config
