#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.h"
#include "app/config/config.h"
#include "kafka/client/settings.h"
#include "sluice/result.h"

namespace sluice::cli {

/// The cluster that a command works on.
struct ClusterChoice {
  client::ConnectionSettings settings;
  /// From the configuration file, in its order.
  std::vector<serde::Rule> serdes;
};

/// The flags that say how to reach a cluster, as typed.
struct ConnectionFlags {
  std::optional<std::string> brokers;
  std::vector<std::string> properties_files;
  std::vector<std::string> properties;
  std::optional<std::string> registry;
  std::optional<std::string> config;
  std::optional<std::string> cluster;

  /// Adds -b, -F, -X, --registry, --config and --cluster, under their own heading. This object must
  /// stay where it is until the command line has been parsed.
  void declare(Command& command);

  /// Adds only -b, -F and -X, under the same heading as `declare` does.
  void declare_brokers(Command& command);

  /// Whether any of -b, -F, -X and --registry was given.
  [[nodiscard]] bool says_how_to_connect() const {
    return brokers || registry || !properties.empty() || !properties_files.empty();
  }

  /// Collects the properties from every source, where a later one wins: $SLUICE_BROKERS, --config,
  /// -F, -X, then -b and --registry.
  [[nodiscard]] Result<config::ClusterEntry> gather() const;

  /// Calls `gather`, and turns the properties into checked settings. The default broker is
  /// localhost:9092.
  [[nodiscard]] Result<ClusterChoice> resolve() const;
};

}  // namespace sluice::cli
