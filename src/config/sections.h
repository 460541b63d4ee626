#pragma once

// One reader for each section of the file. Each takes the file's root.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/config.h"
#include "config/values.h"
#include "config/yaml.h"
#include "sluice/result.h"

namespace sluice::config {

/// The file's root, which has no unknown section.
Result<Node> open_file(const std::string& path);

/// The entries of `clusters:`. There is at least one.
Result<std::span<const Node>> cluster_entries(const Node& root, const std::string& path);

/// Of one that is not `in_use`, it checks only the form.
Result<Cluster> read_cluster_entry(const Node& entry, const std::string& path, bool in_use);

/// In the file's order, as are the paths of each.
Result<std::vector<policy::MaskPtr>> read_masks(const Node& root, const Values& values,
                                                const std::vector<policy::Place>& places);

/// With `places`, each grant has to apply to one of them.
Result<policy::Roles> read_roles(const Node& root, const Values& values,
                                 const std::optional<std::vector<policy::Place>>& places);

Result<std::string> read_data_dir(const Node& root, const Values& values);

/// Adds `server:` to `settings`, which has its clusters and roles.
Result<> read_server(const Node& root, const Values& values, server::Settings& settings);

Result<server::Limits> read_limits(const Node& limits, const Values& values);

/// All sections.
Result<server::Settings> read_settings(const Node& root, const std::string& path);

}  // namespace sluice::config
