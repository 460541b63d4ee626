#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "sluice/result.h"

namespace sluice {

/// The clock for deadlines and durations. It never jumps.
using Clock = std::chrono::steady_clock;

/// Milliseconds since the epoch, as Kafka counts time. A record without a time has -1.
using Timestamp = std::int64_t;

Timestamp current_time();

/// Reads ISO 8601 (down to a bare date, with `T` or a space, in local time when it has no zone),
/// epoch milliseconds, "now", or a time before `now` such as "-15m".
Result<Timestamp> parse_time(std::string_view text, Timestamp now);

/// Appends "2025-10-09T08:53:20.119Z", or the bare number for a time outside the years 1970 to
/// 9999.
void append_utc_time(std::string& out, Timestamp time);

}  // namespace sluice
