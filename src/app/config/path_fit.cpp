#include "app/config/path_fit.h"

#include <algorithm>
#include <bit>
#include <set>

namespace sluice::config {
namespace {

using schema::Shape;
using Progress = mask::FieldPath::Progress;

/// Finds a path's best fit in any document that a shape allows.
class PathWalk {
 public:
  PathWalk(const mask::FieldPath& path, const Shape& shape) : path_(path), shape_(shape) {
    for (const Shape::Id root : shape.roots) {
      reach(root, mask::FieldPath::at_root,
            root == shape.roots.front() ? PathFit::Declared : PathFit::Tolerated);
    }
    while (!waiting_.empty()) {
      const State state = waiting_.back();
      waiting_.pop_back();
      leave(state);
    }
  }

  [[nodiscard]] PathFit best() const { return best_; }

 private:
  struct State {
    Shape::Id node;
    std::size_t steps;
    /// The worst fit of any step on the way here.
    PathFit fit;

    auto operator<=>(const State&) const = default;
  };

  void reach(Shape::Id node, Progress progress, PathFit fit) {
    if (path_.covers(progress)) best_ = std::max(best_, fit);
    for (; progress != 0; progress &= progress - 1) {
      const State state{node, static_cast<std::size_t>(std::countr_zero(progress)), fit};
      const bool is_done = path_.covers(Progress{1} << state.steps);
      if (!is_done && seen_.insert(state).second) waiting_.push_back(state);
    }
  }

  void leave(const State& state) {
    const Shape::Node& node = shape_.nodes[state.node];
    const Progress at = Progress{1} << state.steps;
    const PathFit open = std::min(state.fit, PathFit::Open);
    const bool is_text = std::ranges::contains(node.examples, R"("")");
    if (node.kind == Shape::Kind::Any || is_text) best_ = std::max(best_, open);
    if (node.tolerant) best_ = std::max(best_, PathFit::Tolerated);
    const bool is_array = node.kind == Shape::Kind::Array;
    for (const Shape::Id inner : node.inner) {
      reach(inner, is_array ? path_.into_element(at, std::nullopt) : at, state.fit);
    }
    for (const Shape::Member& member : node.members) {
      reach(member.value, path_.into_member(at, member.name), state.fit);
    }
    for (const Shape::Id entry : node.entries) {
      // A step that takes any name, as `*` and `..` do, has none to misspell.
      reach(entry, path_.into_member(at, mask::FieldPath::other_name), state.fit);
      reach(entry, path_.into_member(at, std::nullopt), open);
    }
  }

  const mask::FieldPath& path_;
  const Shape& shape_;
  std::set<State> seen_;
  std::vector<State> waiting_;
  PathFit best_ = PathFit::Absent;
};

}  // namespace

PathFit fit_of(const mask::FieldPath& path, const Shape& shape) {
  return PathWalk(path, shape).best();
}

}  // namespace sluice::config
