#pragma once

#include <span>

#include "base/json/node.h"
#include "base/json/path.h"
#include "base/json/path/syntax.h"
#include "base/json/path/workspace.h"

namespace sluice::json::path {

/// Shows `test` each node that `query` selects until it returns true, and says whether it did. The
/// answer means nothing if `workspace` has failed afterwards.
bool evaluate(const Query& query, Node root, Workspace& workspace, NodeTest test);

/// `evaluate` for segments that are single names or indexes, which need no budget: no node is
/// visited twice.
bool follow(std::span<const Segment> segments, Node node, NodeTest test);

}  // namespace sluice::json::path
