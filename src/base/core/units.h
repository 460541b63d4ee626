#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "sluice/result.h"

namespace sluice {

/// Reads "250ms", "30s", "1.5h", "1h30m", "7d" or "2w". A bare number counts seconds.
Result<std::chrono::milliseconds> parse_duration(std::string_view text);

/// Reads "512", "64k", "10MB" or "1.5GiB". Only the units with an "i" are powers of 1,024.
Result<std::uint64_t> parse_size(std::string_view text);

/// Writes "1,234,567".
std::string format_count(std::uint64_t count);

/// Writes "812 B" or "4.2 MB".
std::string format_size(std::uint64_t bytes);

}  // namespace sluice
