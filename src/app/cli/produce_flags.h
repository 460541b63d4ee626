#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/remote.h"
#include "app/cli/serde_flags.h"
#include "engine/produce/write_options.h"
#include "sluice/result.h"

namespace sluice::cli {

/// The flags of `sluice produce`, as typed.
struct ProduceFlags {
  using Text = std::optional<std::string>;

  Text topic, file;
  /// The flags that are taken as they are typed.
  produce::WriteOptions given;
  /// The flags that `options` has to parse.
  Text repeat, timestamp, partition, skip_lines, rate, broker_timeout;
  std::vector<std::string> headers;

  SerdeFlags serdes;
  ConnectionFlags connection;
  RemoteFlags remote;

  void declare(Command& command);

  /// Reads the flags that say what to send. `WriteOptions::request` checks how they go together.
  [[nodiscard]] Result<produce::WriteOptions> options() const;
};

}  // namespace sluice::cli
