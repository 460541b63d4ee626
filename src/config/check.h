#pragma once

#include <string>
#include <vector>

#include "sluice/result.h"

namespace sluice::config {

struct Finding {
  enum class Level {
    Error,
    /// It may be meant.
    Warning,
    /// What could not be checked.
    Note,
  };

  Level level = Level::Error;
  /// It starts with the file and line.
  std::string message;
};

enum class Network { Use, Skip };

/// Fails on what `sluice serve` or `sluice proxy` would refuse in the file. Then it holds each mask
/// against the topics and schemas that it can find.
Result<std::vector<Finding>> check_file(const std::string& path, Network network);

}  // namespace sluice::config
