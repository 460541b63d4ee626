#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/remote.h"
#include "app/cli/search_flags.h"
#include "app/cli/serde_flags.h"

namespace sluice::cli {

/// The flags of `sluice read`, as typed.
struct ReadFlags {
  void declare(Command& command);

  std::vector<std::string> topics;
  SearchFlags search;
  SerdeFlags serdes;
  std::optional<std::string> file, group, fetcher, output, format;
  bool count = false;
  bool stats = false;
  ConnectionFlags connection;
  RemoteFlags remote;
};

}  // namespace sluice::cli
