#pragma once

// The JSON of a few values that are likely to fit all of some schemas.

#include <optional>
#include <string>
#include <vector>

#include "formats/jsonschema/plan.h"

namespace sluice::jsonschema {

/// The values of `types` that every `enum` and `const` lists. Nothing when there is no such
/// keyword.
std::optional<std::vector<std::string>> listed_examples(const Schemas& schemas, Types types);

/// These two always give at least one example.
std::vector<std::string> string_examples(const Schemas& schemas);
std::vector<std::string> number_examples(const Schemas& schemas, Types types);

}  // namespace sluice::jsonschema
