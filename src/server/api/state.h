#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "server/api/authenticator.h"
#include "server/api/metrics.h"
#include "server/api/setup.h"
#include "server/api/slots.h"
#include "server/api/uploads.h"
#include "server/store/store.h"

namespace sluice::server {

/// What all requests share. The running server owns it, and any thread may use each member.
struct ServerState {
  /// The configuration in force, which a reload replaces.
  std::atomic<SetupPtr> setup;
  std::shared_ptr<store::Store> store;
  std::unique_ptr<Authenticator> authenticator;
  Slots slots;
  Uploads uploads;
  /// The bytes that uploads, replays and reads hold on disk.
  std::atomic<std::uint64_t> spooled = 0;
  Metrics metrics;
  std::atomic<bool> stopping = false;
};

}  // namespace sluice::server
