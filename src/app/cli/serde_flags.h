#pragma once

#include <string>
#include <vector>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "formats/serde/catalog.h"
#include "sluice/result.h"

namespace sluice::cli {

/// The flags that choose serdes, as typed. This object must stay where it is until the command line
/// has been parsed.
struct SerdeFlags {
  serde::SerdeChoice key;
  serde::SerdeChoice value;
  std::vector<std::string> proto_paths;

  /// Adds --key-serde, --value-serde, --key-schema, --value-schema and --proto-path, under their
  /// own heading.
  void declare(Command& command);
  /// Adds --key-subject and --value-subject.
  void declare_subjects(Command& command);

  /// The serdes to use, where the flags win over the configuration file. It connects to nothing.
  [[nodiscard]] Result<serde::Catalog> resolve(const ClusterChoice& cluster) const;
};

}  // namespace sluice::cli
