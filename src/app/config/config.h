#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "access/rights.h"
#include "formats/serde/catalog.h"
#include "kafka/client/properties.h"
#include "server/api/settings.h"
#include "sluice/result.h"

namespace sluice::config {

/// One entry of `clusters:`.
struct ClusterEntry {
  std::string name;
  std::string environment;
  /// For `client::resolve_settings`: the properties file, then `properties:`, `registry:` and
  /// `bootstrap:`, so that the later ones win.
  std::vector<client::Property> properties;
  std::vector<serde::Rule> serdes;
};

/// Reads the cluster `name` from a configuration file; with no name, the only one there. The form
/// of every cluster is checked, but only this one's files and environment variables are read.
Result<ClusterEntry> read_cluster(const std::string& path, const std::optional<std::string>& name);

/// The part of the file that the commands for users, tokens and the audit trail need.
struct AccessSettings {
  std::string data_dir;
  access::Roles roles;
};

/// Reads only the data folder and the roles. So it needs no cluster's files or environment
/// variables, and a mistake in a mask does not keep anyone from revoking a token.
Result<AccessSettings> read_access(const std::string& path);

/// Reads all that `sluice serve` takes. It connects to nothing.
Result<server::ServerSettings> read_settings(const std::string& path);

/// "HOST" or "HOST:PORT". Port 0 stands for any free one.
Result<net::Address> parse_listen(std::string_view text);

}  // namespace sluice::config
