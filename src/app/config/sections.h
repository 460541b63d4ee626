#pragma once

// One reader for each section of the file. Each takes the file's root.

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

/// The file's root, which has no unknown section.
Result<YamlNode> open_file(const std::string& path);

/// The entries of `clusters:`. There is at least one.
Result<std::span<const YamlNode>> cluster_entries(const YamlNode& root, const std::string& path);

/// Of one that is not `in_use`, it checks only the form.
Result<ClusterEntry> read_cluster_entry(const YamlNode& entry, const std::string& path,
                                        bool in_use);

/// `error` with the place of the cluster's `entry`, unless it names a line of the file itself.
Error blame_cluster(const Error& error, const YamlNode& entry, const std::string& path);

/// In the file's order, as are the paths of each.
Result<std::vector<mask::MaskPtr>> read_masks(const YamlNode& root, const ValueReader& values,
                                              const std::vector<access::ClusterScope>& places);

/// With `places`, each grant has to apply to one of them.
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

Result<server::ServerLimits> read_limits(const YamlNode& limits, const ValueReader& values);

/// All that `sluice serve` takes. The cluster of a listener in `proxied` is read as the proxy reads
/// it, if that is the only way.
Result<server::ServerSettings> read_settings(const YamlNode& root, const std::string& path,
                                             std::span<const proxy::ListenerSettings> proxied = {});

/// With its form checked, but none of its values. Null when it is absent or empty.
Result<const YamlNode*> proxy_section(const YamlNode& root);

Result<> check_listener_form(const YamlNode& node);

/// One entry of `listeners:` whose form has been checked, but for its cluster. `others` has the
/// roles, the metrics and the earlier listeners.
Result<proxy::ListenerSettings> read_listener(const YamlNode& node, const ValueReader& values,
                                              const proxy::ProxySettings& others);

Result<proxy::ProxySettings> read_proxy_settings(const YamlNode& root, const std::string& path);

}  // namespace sluice::config
