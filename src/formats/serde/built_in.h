#pragma once

#include <span>
#include <string_view>

#include "formats/serde/serde.h"

namespace sluice::serde {

/// The serdes that need no schema, in the order in which they are offered. To add one, derive from
/// `Serde` in a new header, as base64.h does, and append it to the list in built_in.cpp. The serde
/// options, the configuration, the API and masks all go by that list.
std::span<const SerdePtr> built_in();

/// The built-in serde that is called `name`, or null.
SerdePtr find(std::string_view name);

/// Whether `name` is that of a built-in serde with `Traits::never_numbers`.
bool never_shows_numbers(std::string_view name);

}  // namespace sluice::serde
