#include "config/path_fit.h"

#include <algorithm>
#include <bit>
#include <set>
#include <variant>

#include "base/spelling.h"
#include "json/path/syntax.h"

namespace sluice::config {
namespace {

using codec::Shape;
using Grade = PathFit::Grade;
using Progress = policy::FieldPath::Progress;

/// Leads a path through every document of a shape.
class Walk {
 public:
  Walk(const policy::FieldPath& path, const Shape& shape) : path_(path), shape_(shape) {
    for (const Shape::Id root : shape.roots) {
      reach(root, policy::FieldPath::at_root,
            root == shape.roots.front() ? Grade::Declared : Grade::Tolerated);
    }
    while (!waiting_.empty()) {
      const State state = waiting_.back();
      waiting_.pop_back();
      leave(state);
    }
  }

  [[nodiscard]] Grade best() const { return best_; }
  /// For each number of steps taken, the members that the next one could have named.
  [[nodiscard]] const std::map<std::size_t, std::set<std::string>>& names() const { return names_; }

 private:
  struct State {
    Shape::Id node;
    std::size_t steps;
    /// The weakest link on the way here.
    Grade grade;

    auto operator<=>(const State&) const = default;
  };

  void reach(Shape::Id node, Progress progress, Grade grade) {
    if (path_.covers(progress)) best_ = std::max(best_, grade);
    for (; progress != 0; progress &= progress - 1) {
      const State state{node, static_cast<std::size_t>(std::countr_zero(progress)), grade};
      const bool is_done = path_.covers(Progress{1} << state.steps);
      if (!is_done && seen_.insert(state).second) waiting_.push_back(state);
    }
  }

  void leave(const State& state) {
    const Shape::Node& node = shape_.nodes[state.node];
    const Progress at = Progress{1} << state.steps;
    const Grade open = std::min(state.grade, Grade::Open);
    if (node.kind == Shape::Kind::Any) best_ = std::max(best_, open);
    if (node.tolerant) best_ = std::max(best_, Grade::Tolerated);
    const bool is_array = node.kind == Shape::Kind::Array;
    for (const Shape::Id inner : node.inner) {
      reach(inner, is_array ? path_.into_element(at, std::nullopt) : at, state.grade);
    }
    for (const Shape::Member& member : node.members) {
      names_[state.steps].insert(member.name);
      reach(member.value, path_.into_member(at, member.name), state.grade);
    }
    for (const Shape::Id entry : node.entries) {
      // A step that takes any name, as `*` and `..` do, has none to misspell.
      reach(entry, path_.into_member(at, "\xFF"), state.grade);
      reach(entry, path_.into_member(at, std::nullopt), open);
    }
  }

  const policy::FieldPath& path_;
  const Shape& shape_;
  std::set<State> seen_;
  std::vector<State> waiting_;
  std::map<std::size_t, std::set<std::string>> names_;
  Grade best_ = Grade::Absent;
};

std::optional<std::string> near_member(const policy::FieldPath& path, std::size_t step,
                                       const std::set<std::string>& members) {
  const auto parsed = json::Path::compile(path.text());
  if (!parsed) return std::nullopt;
  const auto& selectors = parsed->syntax().query.segments[step].selectors;
  const auto* const name = std::get_if<json::path::Name>(&selectors.front());
  if (name == nullptr || members.contains(name->text)) return std::nullopt;
  return near_name(name->text, std::vector(members.begin(), members.end()));
}

}  // namespace

void PathFit::weigh(const policy::FieldPath& path, const Shape& shape) {
  const Walk walk(path, shape);
  grade = std::max(grade, walk.best());
  if (walk.names().empty()) return;
  const auto& [taken, members] = *walk.names().rbegin();
  if (taken < steps || (taken == steps && near)) return;
  steps = taken;
  near = near_member(path, taken, members);
}

}  // namespace sluice::config
