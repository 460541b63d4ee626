#pragma once

#include <memory>

#include "server/api/settings.h"
#include "sluice/result.h"

namespace sluice::server {

/// `sluice serve`. It runs on threads of its own until it is destroyed, which ends each running
/// read with a message. One thread calls it.
class ApiServer {
 public:
  static Result<std::unique_ptr<ApiServer>> start(ServerSettings settings);
  virtual ~ApiServer() = default;

  /// Puts new settings in force, or else keeps the old ones. Either way it logs and records what it
  /// did, so it also takes the failure to read them.
  virtual void reload(Result<ServerSettings> settings) = 0;
};

}  // namespace sluice::server
