#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "client/settings.h"
#include "config/config.h"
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

  /// Reads the files and checks the settings. From weakest to strongest: localhost:9092,
  /// $SLUICE_BROKERS, --config, -F, -X, then -b and --registry.
  [[nodiscard]] Result<ClusterChoice> resolve() const;
};

}  // namespace sluice::cli
