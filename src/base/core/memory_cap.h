#pragma once

#include <cstdint>
#include <optional>
#include <string>

// What the system says of this process's memory, in bytes. Tests pass a `root` that stands for `/`.

namespace sluice {

/// The most that the process may ever take: the least of the machine's memory, the limits of the
/// control groups around it, `ulimit -d` and `ulimit -v`.
std::uint64_t memory_cap(const std::string& root = "");

/// What the process can still take: the least of what the machine and each control group around it
/// have left, counting file cache that can be dropped. Nothing when the system does not say.
std::optional<std::uint64_t> spare_memory(const std::string& root = "");

}  // namespace sluice
