#pragma once

#include <optional>
#include <string_view>

#include "base/core/timestamp.h"
#include "sluice/result.h"

namespace sluice {

/// Reads the start of a range. It takes what `parse_time` does, except a number of ten digits,
/// which is nearly always a time in seconds.
Result<Timestamp> parse_start_time(std::string_view text, Timestamp now);

/// Reads the end of a range. It takes what `parse_start_time` does, but an ISO 8601 time stands for
/// the last millisecond of the day, hour, minute or second that it names.
Result<Timestamp> parse_end_time(std::string_view text, Timestamp now);

/// Refuses a start that is after the end.
Result<> check_time_range(std::optional<Timestamp> start, std::optional<Timestamp> end);

}  // namespace sluice
