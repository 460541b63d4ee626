#pragma once

#include "base/json/node.h"
#include "formats/jsonschema/plan.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

/// Checks `value` against the plan's root. An error sets `ErrorField::Path` and `Cause`. Time and
/// stack are bounded by the value's size. Running out of either fails with `Fault::Limit`.
Result<> validate(const ValidationPlan& plan, json::Node value);

/// Whether `value` fits one of a plan's schemas. False too if time or stack runs out.
bool fits(const Subschema& schema, json::Node value);

}  // namespace sluice::jsonschema
