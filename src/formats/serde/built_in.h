#pragma once

#include <span>
#include <string_view>

#include "formats/serde/serde.h"

namespace sluice::serde {

/// The serdes that need no schema, in the order in which they are offered.
std::span<const SerdePtr> built_in();

/// The one of those that is called `name`, or null.
SerdePtr find(std::string_view name);

}  // namespace sluice::serde
