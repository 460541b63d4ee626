#pragma once

#include <optional>
#include <string>

#include "codec/shape.h"
#include "policy/field_path.h"

namespace sluice::config {

/// How well a mask's path fits some schemas.
struct PathFit {
  /// From worst to best.
  enum class Grade {
    Absent,
    /// Only as a member that a JSON Schema fails to forbid, or in a Protobuf type that is not the
    /// subject's own.
    Tolerated,
    /// Where the data chooses the names, as in a map.
    Open,
    Declared,
  };

  /// Takes one more schema into account.
  void weigh(const policy::FieldPath& path, const codec::Shape& shape);

  Grade grade = Grade::Absent;
  /// The most steps of the path that could be taken.
  std::size_t steps = 0;
  /// A member that the step after those most likely misspells.
  std::optional<std::string> near;
};

}  // namespace sluice::config
