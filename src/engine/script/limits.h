#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "base/core/bytes.h"

namespace sluice::script {

inline constexpr std::size_t max_characters = 8000;
/// How many reads with a script a process runs at once.
inline constexpr unsigned max_reads = 4;

// Limits on a script's run on one record.

inline constexpr std::size_t max_memory = 64 * mib;
inline constexpr std::size_t max_stack = 4 * mib;
inline constexpr std::chrono::seconds max_time{5};

/// Branches, calls and steps of a regular expression, for texts of `size` bytes.
constexpr std::uint64_t instruction_budget(std::size_t size) { return 50'000'000 + (32 * size); }

}  // namespace sluice::script
