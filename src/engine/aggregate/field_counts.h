#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json/node.h"

namespace sluice::aggregate {

/// Up to this many distinct values of a field are counted exactly.
inline constexpr std::size_t max_counted_values = 1024;
inline constexpr std::size_t json_kinds = static_cast<std::size_t>(json::Kind::Object) + 1;

/// What is known of one path over some records.
struct FieldCounts {
  std::string path;
  std::uint64_t count = 0;
  /// By `json::Kind`.
  std::array<std::uint64_t, json_kinds> types{};
  /// See `FieldProfile`.
  std::uint64_t error = 0;
  std::optional<std::string> example;
};

/// What to take off each of `counts`, so that at most `room` of them stay above zero. It reorders
/// them. This is the summary of Misra and Gries: over any number of rounds and merges, no count
/// falls by more than the sum of all counts divided by `room`.
std::uint64_t surplus(std::vector<std::uint64_t>& counts, std::size_t room);

}  // namespace sluice::aggregate
