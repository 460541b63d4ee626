#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/mask/mask.h"
#include "engine/record/record.h"

namespace sluice::mask {

/// A place in a record that a mask has changed.
struct Mark {
  /// key, value or header.
  std::string_view part;
  /// A JSON Pointer into a key or value, which is empty for all of it; or a header's name.
  std::string at;
  std::string mask;
};

/// Finds the marks in a record that is already masked, so they tell no more than that record does.
/// What a mask removed has no place. A part that is withheld is marked whole.
Result<std::vector<Mark>> find_marks(std::span<const MaskPtr> masks, record::RecordView& masked);

}  // namespace sluice::mask
