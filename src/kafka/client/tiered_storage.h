#pragma once

// How a read allows for a broker that has to load old segments from remote storage.

#include <chrono>
#include <cstdint>

#include "kafka/client/source.h"

namespace sluice::client {

/// What `Source::offsets` may take beyond `usual_wait`. A broker allows itself 30 s for a look-up
/// in remote storage, and needs none for the ends of a log.
constexpr std::chrono::milliseconds lookup_allowance(std::int64_t time) {
  return std::chrono::seconds(time == earliest_time || time == latest_time ? 0 : 25);
}

/// Adds advice to the failure of an offset look-up by time that outlasted its allowance.
inline Error slow_lookup(Error error) {
  error.message +=
      "; a look-up by time can be this slow in tiered storage, so try again, or start at an offset";
  return error;
}

/// How long a leader may answer with no records, where the partition has some.
constexpr std::chrono::milliseconds loading_patience(std::chrono::milliseconds patience) {
  return 4 * patience;
}

inline constexpr std::string_view loading_cause =
    "the broker sends no records, though the partition goes on: it may be loading them from tiered "
    "storage, and --broker-timeout gives it longer";

}  // namespace sluice::client
