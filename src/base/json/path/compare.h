#pragma once

#include "base/json/path/syntax.h"
#include "base/json/path/workspace.h"

namespace sluice::json::path {

/// What one side of a comparison came to.
struct Comparands {
  /// One value or none, or several where a member name is repeated. Any of them may satisfy.
  StackRange nodes;
  /// The nodes are instead the elements of one array.
  bool is_list = false;
};

/// Whether `left op right` holds. With `jayway`, numbers also compare with text that spells one.
bool compare(Comparands left, PathOperator op, Comparands right, bool jayway, Workspace& workspace);

}  // namespace sluice::json::path
