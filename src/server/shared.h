#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "server/gate.h"
#include "server/metrics.h"
#include "server/setup.h"
#include "server/slots.h"
#include "server/uploads.h"
#include "store/store.h"

namespace sluice::server {

/// What every request's thread uses.
struct Shared {
  /// The latest.
  std::atomic<SetupPtr> setup;
  std::shared_ptr<store::Store> store;
  std::unique_ptr<Gate> gate;
  Slots slots;
  Uploads uploads;
  /// The bytes that uploads and replays have put by.
  std::atomic<std::uint64_t> spooled = 0;
  Metrics metrics;
  std::atomic<bool> stopping = false;
};

}  // namespace sluice::server
