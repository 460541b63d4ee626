#pragma once

#include <cstddef>
#include <optional>

#include "base/json/node.h"
#include "base/json/path/syntax.h"
#include "base/json/path/workspace.h"

namespace sluice::json::path {

/// A string's characters, an array's elements or an object's members.
std::optional<std::size_t> length_of(Node node, Workspace& workspace);

/// Replaces `selected`, at the top of the stack, with the function's results. When the nodes were
/// `gathered` by a path that can select several, as in `$..price.sum()`, those that are not arrays
/// make one more list to work on.
void apply_function(Function function, StackRange selected, bool gathered, Workspace& workspace);

}  // namespace sluice::json::path
