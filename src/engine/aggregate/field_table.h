#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/aggregate/answers.h"
#include "engine/aggregate/field_counter.h"

namespace sluice::aggregate {

inline constexpr std::size_t max_fields = 2000;

/// The fields of all of a read's matches. Past about `memory` bytes it counts fewer values of each
/// field, and their error says so. For one thread.
class FieldTable {
 public:
  explicit FieldTable(std::size_t memory) : memory_(memory) {}

  void merge(FieldSample& sample);

  /// Each with its `top` commonest values.
  [[nodiscard]] std::vector<FieldProfile> profiles(std::size_t top) const;

  [[nodiscard]] std::uint64_t records() const { return records_; }
  /// Whether paths were left out.
  [[nodiscard]] bool more() const { return more_; }

 private:
  struct Entry {
    FieldCounts counts;
    std::unordered_map<std::string, std::uint64_t> values;
  };

  /// Forgets the rarest values, so that at most `room_` stay.
  void thin_out(Entry& entry);

  std::size_t memory_;
  std::size_t room_ = max_counted_values;
  std::size_t bytes_ = 0;
  std::uint64_t records_ = 0;
  bool more_ = false;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace sluice::aggregate
