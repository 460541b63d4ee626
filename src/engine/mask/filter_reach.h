#pragma once

#include <span>

#include "base/json/path.h"
#include "engine/mask/field_path.h"

// A filter sees only masked text, so it cannot leak. But one that asks for a hidden field by name
// would match nothing and look like an answer. These functions find such a filter.

namespace sluice::mask {

/// Whether `filter` names the field that `hidden` covers, or something inside it.
bool names_field(const json::Path& filter, const FieldPath& hidden);

/// Whether `filter` names a field that is none of an allow-list's `shown` ones, and holds none.
bool names_other_field(const json::Path& filter, std::span<const FieldPath> shown);

}  // namespace sluice::mask
