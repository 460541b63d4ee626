#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "client/properties.h"

namespace sluice::config {

/// The serdes of the topics that fit any of the globs. For a key, and for a value, the first rule
/// that fits and names a serde wins.
struct SerdeRule {
  std::vector<std::string> topics;
  std::optional<std::string> key;
  std::optional<std::string> value;
  /// Where the rule was written, for errors: "sluice.yaml, line 7".
  std::string origin;
};

/// One entry of `clusters:`.
struct Cluster {
  std::string name;
  std::string environment;
  /// For `client::resolve_settings`: the properties file, then `properties:`, `registry:` and
  /// `bootstrap:`, so that the later ones win.
  std::vector<client::Property> properties;
  std::vector<SerdeRule> serdes;
};

/// Reads the cluster `name` from a configuration file; with no name, the only one there. The form
/// of every cluster is checked, but only this one's files and environment variables are read.
Result<Cluster> read_cluster(const std::string& path, const std::optional<std::string>& name);

}  // namespace sluice::config
