#pragma once

#include "engine/mask/field_path.h"
#include "formats/schema/shape.h"

namespace sluice::config {

/// How well a mask's path fits a schema or a document, from worst to best.
enum class PathFit {
  Absent,
  /// Only as a member that a JSON Schema fails to forbid, or in a Protobuf type that is not the
  /// subject's own.
  Tolerated,
  /// Where the data chooses the names: in a map, or in a string, which may hold JSON.
  Open,
  Declared,
};

PathFit fit_of(const mask::FieldPath& path, const schema::Shape& shape);

}  // namespace sluice::config
