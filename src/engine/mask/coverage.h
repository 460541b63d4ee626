#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/json/parser.h"
#include "engine/mask/mask.h"

// What a topic's masks together do to its keys, or to its values. The maskers in as_text/ and in
// in_format/ both go by these functions, so that the server and the proxy hide the same.

namespace sluice::mask {

/// How the note of a withheld key or value starts.
inline constexpr std::string_view withheld_by = "withheld by the mask ";

/// The names of the masks that cover any of `side`, quoted. Empty when none does.
std::string names_covering(std::span<const MaskPtr> masks, serde::Side side);

/// The treatment of `side` as a whole. Null unless a mask covers all of it.
const Treatment* whole_treatment(std::span<const MaskPtr> masks, serde::Side side);

/// The text that a whole treatment is applied to: `document`, or its content if it is a JSON
/// string. The view lasts until `parser`'s next call.
std::string_view whole_text(std::string_view document, json::Parser& parser);

/// Refuses to hash a partly decoded value, as keys that differ in the rest would become equal.
Result<> check_hashable(const Treatment& whole, const serde::Decoded& decoded);

}  // namespace sluice::mask
