#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/aggregate/grouping.h"
#include "engine/filter/target.h"
#include "engine/spill/counters.h"
#include "sluice/result.h"

namespace sluice::aggregate {

using TargetSet = std::bitset<max_group_targets + max_stats>;

/// What some records add to a summary's groups.
struct GroupCounts {
  /// Each key is a group's values, then a byte: 0 for the group's count, or a statistic's number
  /// from 1, after which stat_counters.h goes on.
  spill::CounterMap counters;
  /// For each statistic.
  std::vector<std::uint64_t> not_numbers;
  /// The targets that some record had.
  TargetSet seen;
  Result<> status;
};

/// One thread's share of grouping, in two steps. `note` copies from a record just the values that
/// count, and `fold` counts a run of such notes. Notes repeat a great deal, so it works through
/// each distinct one only once.
class GroupCounter {
 public:
  /// `grouping` has to outlive it.
  explicit GroupCounter(const Grouping& grouping);

  Result<> note(record::RecordView& record, std::string& out);
  GroupCounts fold(Bytes notes);

 private:
  /// Fills `choices_` and `values_`. Fails if they give too many groups.
  Result<> unpack_note(Bytes note);
  /// Counts `times` records with this note.
  Result<> count(Bytes note, std::uint64_t times, GroupCounts& counts);
  /// Counts them in each group whose key starts with `key_`, which has the targets before `by`.
  Result<> count_in_groups(std::size_t by, std::uint64_t times, GroupCounts& counts);

  const Grouping& grouping_;
  filter::TargetReader reader_;
  spill::CounterMap repeats_;
  /// Of the note that is being counted: the distinct values of each `--by`, packed, and the values
  /// of each statistic.
  std::vector<std::vector<std::string>> choices_;
  std::vector<std::vector<filter::TargetValue>> values_;
  TargetSet seen_;
  bool first_group_ = false;
  std::string key_;
};

}  // namespace sluice::aggregate
