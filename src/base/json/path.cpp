#include "base/json/path.h"

#include <utility>

#include "base/json/path/evaluate.h"
#include "base/json/path/workspace.h"

namespace sluice::json {

PathScratch::PathScratch() : workspace_(std::make_unique<path::Workspace>()) {}
PathScratch::PathScratch(PathScratch&& other) noexcept = default;
PathScratch& PathScratch::operator=(PathScratch&& other) noexcept = default;
PathScratch::~PathScratch() = default;

Path::Path(std::shared_ptr<const path::Syntax> syntax)
    : syntax_(std::move(syntax)), plain_(syntax_->query.definite() && !syntax_->query.function) {}

Result<bool> Path::any_of(Node root, PathScratch& scratch, NodeTest test) const {
  if (plain_) return path::follow(syntax_->query.segments, root, test);

  path::Workspace& workspace = *scratch.workspace_;
  workspace.start(root, syntax_->text_size);
  const bool found = path::evaluate(syntax_->query, root, workspace, test);
  if (workspace.failed()) return fail(workspace.error());
  return found;
}

Result<bool> Path::selects_any(Node root, PathScratch& scratch) const {
  return any_of(root, scratch, [](Node) { return true; });
}

}  // namespace sluice::json
