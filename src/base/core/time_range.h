#pragma once

#include <optional>
#include <string_view>

#include "base/core/timestamp.h"
#include "sluice/result.h"

namespace sluice {

/// As `parse_time`, for the end of a range: the last millisecond of the day, hour, minute or second
/// that an ISO 8601 time names.
Result<Timestamp> parse_end_time(std::string_view text, Timestamp now);

/// Refuses a start that is after the end.
Result<> check_time_range(std::optional<Timestamp> start, std::optional<Timestamp> end);

}  // namespace sluice
