#pragma once

#include "json/node.h"
#include "jsonschema/plan.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

/// Time and stack are bounded by the value's size. Running out of either fails with `Fault::Limit`.
Result<> validate(const Plan& plan, json::Node value);

}  // namespace sluice::jsonschema
