#pragma once

#include <span>

#include "base/json/node.h"
#include "base/json/path.h"
#include "base/json/path/syntax.h"
#include "base/json/path/workspace.h"

namespace sluice::json::path {

// Both show `test` each selected node until it returns true, and say whether it did.

/// Any query. The answer means nothing if `workspace` has failed afterwards.
bool evaluate(const Query& query, Node root, Workspace& workspace, NodeTest test);

/// Definite segments only. It visits no node twice, so it needs no budget.
bool follow(std::span<const Segment> segments, Node node, NodeTest test);

}  // namespace sluice::json::path
