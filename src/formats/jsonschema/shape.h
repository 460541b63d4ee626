#pragma once

#include "formats/jsonschema/plan.h"
#include "formats/schema/shape.h"

namespace sluice::jsonschema {

/// The shape of the values that fit `root`. It has every member that `root` declares, and may allow
/// more than `root` does: `not`, `if` and the counts of members are not weighed.
schema::Shape shape_of(const Subschema& root);

}  // namespace sluice::jsonschema
