#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/aggregate/exact_number.h"
#include "engine/aggregate/grouping.h"
#include "engine/spill/counters.h"

// Every statistic is kept as counters, so one table, which can spill, holds them all. Their keys
// start with the group's and the statistic's number, and end with:
//
//   sum, avg      the place of a limb (see `ExactSum`)
//   min, max      the place of the decimal point, or else all of a very long number
//   distinct      the value
//   percentile    the value, after one key with nothing more, which counts the values

namespace sluice::aggregate {

/// Counts `value`, which is not null, `times` over under keys that start with `key`. False if the
/// function needs a number and this is none, or is one that `ExactSum` does not take.
bool count_value(StatFunction function, filter::TargetValue value, std::uint64_t times,
                 std::string& key, spill::CounterMap& counters);

/// Works out one statistic of one group from its counters.
class StatReader {
 public:
  explicit StatReader(StatFunction function) : function_(function) {}

  /// Takes the counters in the order of their keys. `ending` is the key less its common start.
  void add(Bytes ending, const spill::CounterValue& counter);

  /// As JSON.
  [[nodiscard]] std::string result() const;

 private:
  void offer_extreme(Bytes ending, const spill::CounterValue& counter);

  StatFunction function_;
  std::uint64_t count_ = 0;
  ExactSum sum_;
  /// The rank of a percentile's value, from 1.
  std::uint64_t rank_ = 0;
  /// The value that is the answer so far, packed. Empty if there is none.
  std::string found_;
};

}  // namespace sluice::aggregate
