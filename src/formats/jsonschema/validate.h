#pragma once

#include "base/json/node.h"
#include "formats/jsonschema/plan.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

/// Time and stack are bounded by the value's size. Running out of either fails with `Fault::Limit`.
Result<> validate(const ValidationPlan& plan, json::Node value);

/// The same for one of a plan's schemas, with no reason given.
bool fits(const Subschema& schema, json::Node value);

}  // namespace sluice::jsonschema
