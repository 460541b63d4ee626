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

  Text key, value, repeat, timestamp, partition;
  std::vector<std::string> headers;
  bool null_key = false;
  bool null_value = false;

  Text input, key_delimiter, encoding, key_field, csv_delimiter, skip_lines, empty_value;
  bool binary = false;
  bool as_values = false;
  bool stream = false;
  bool keep_partitions = false;

  bool force = false;
  bool lenient = false;
  bool keep_timestamps = false;

  Text compression, rate, broker_timeout;
  bool dry_run = false;

  SerdeFlags serdes;
  ConnectionFlags connection;
  RemoteFlags remote;

  void declare(Command& command);

  [[nodiscard]] bool typed() const { return value || null_value; }

  /// Reads the flags that say what to send. `Order::request` checks how they go together.
  [[nodiscard]] Result<produce::WriteOptions> order() const;
};

}  // namespace sluice::cli
