#pragma once

#include <string>

namespace sluice::config {

/// One result of checking a configuration file.
struct Finding {
  enum class Level {
    /// The server and the proxy refuse the file.
    Error,
    /// Suspicious, but perhaps intended.
    Warning,
    /// What could not be checked.
    Note,
  };

  Level level = Level::Error;
  std::string message;
};

}  // namespace sluice::config
