#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/aggregate/answers.h"
#include "engine/aggregate/field_counts.h"
#include "engine/record/record.h"
#include "engine/spill/counters.h"
#include "sluice/result.h"

namespace sluice::aggregate {

/// What some records add to a list of fields.
struct FieldSample {
  std::uint64_t records = 0;
  /// Each path as it first came, with its commonest values as JSON.
  std::vector<std::pair<FieldCounts, std::vector<Occurrences>>> fields;
  /// Some paths were too many or too long.
  bool more = false;
};

/// Copies a record's decoded value, key and headers.
Result<> note_fields(record::RecordView& record, std::string& out);

/// Counts the fields of a run of such copies.
FieldSample count_fields(Bytes notes, spill::CounterMap& scratch);

}  // namespace sluice::aggregate
