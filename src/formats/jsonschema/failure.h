#pragma once

#include <cstddef>
#include <string_view>

#include "base/json/node.h"
#include "formats/jsonschema/plan.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

/// Why a value does not fit, kept without allocating because most failures are only a branch not
/// taken. It borrows from the value and the plan.
struct Failure {
  // clang-format off
  enum class Reason {
    Type,  ///< `number` holds the types that would do.
    Choice,
    AtLeast, AtMost, Above, Below, Multiple, Pattern, Format, Missing, Malformed,  ///< Of `text`.
    MissingBeside,  ///< `at` is the member that needs the member `text`.
    TooFew, TooMany,  ///< `number` is the limit, and `text` what it counts.
    RepeatedElement, RepeatedMember, Negated, SeveralBranches,
    TooDeep, TooMuchWork, SlowPattern,  ///< The validation did not end.
  };
  // clang-format on

  /// The failure in words, starting with the path of `at` in `root`. It sets `ErrorField::Path` to
  /// that path, and `ErrorField::Cause` to the rest.
  [[nodiscard]] Error explain(json::Node root) const;

  json::Node at;
  Reason reason;
  std::string_view text = {};
  std::size_t number = 0;
  const Subschema* schema = nullptr;
};

}  // namespace sluice::jsonschema
