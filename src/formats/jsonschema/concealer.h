#pragma once

#include <memory>

#include "formats/schema/concealer.h"

namespace sluice::jsonschema {

struct ValidationPlan;

/// Chooses what a JSON Schema accepts in place of hidden fields. `plan` has to outlive the result.
/// With a null `plan`, everything fits.
std::unique_ptr<schema::JsonConcealer> make_concealer(const ValidationPlan* plan);

}  // namespace sluice::jsonschema
