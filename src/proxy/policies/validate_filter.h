#pragma once

#include <memory>

#include "proxy/policies/validate_check.h"
#include "proxy/policies/validate_subject.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

/// What is asked of a topic's keys, or of its values: one of the two, or nothing.
struct Requirement {
  FormatPtr format;
  std::shared_ptr<SubjectSchemas> subject;
  /// After an id that the subject lacks, later batches go by the same answers for this long.
  SubjectSchemas::Clock::duration strays_last = {};
};

std::unique_ptr<RecordFilter> validate_filter(Requirement key, Requirement value);

}  // namespace sluice::proxy
