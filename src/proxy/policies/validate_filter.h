#pragma once

#include <memory>

#include "proxy/policies/validate_check.h"
#include "proxy/policies/validate_subject.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

/// What a topic's keys, or its values, must be: of a fixed `format`, or of a version of a
/// `subject`. With neither, anything will do.
struct Requirement {
  RequiredFormat format;
  std::shared_ptr<SubjectSchemas> subject;
  /// After a schema id that the subject lacks, later batches reuse the registry's answers for this
  /// long.
  SubjectSchemas::Clock::duration reuse_answers_for = {};
};

/// Rejects the produced records whose key or value is not as required. A null always passes.
std::unique_ptr<RecordFilter> validate_filter(Requirement key, Requirement value);

}  // namespace sluice::proxy
