#pragma once

#include <string>

namespace sluice::config {

struct Finding {
  enum class Level {
    /// The server and the proxy refuse the file.
    Error,
    /// It may be meant.
    Warning,
    /// What could not be checked.
    Note,
  };

  Level level = Level::Error;
  std::string message;
};

}  // namespace sluice::config
