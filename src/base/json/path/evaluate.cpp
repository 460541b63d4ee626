#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <variant>

#include "base/json/parser.h"
#include "base/json/path.h"
#include "base/json/path/compare.h"
#include "base/json/path/functions.h"
#include "base/json/path/workspace.h"

namespace sluice::json::path {
namespace {

using Segments = std::span<const Segment>;

/// Segments in progress at once, which bounds the call stack. One query can only go as deep as its
/// document, but each filter may start another.
constexpr std::size_t max_open_segments = max_depth + max_depth / 2;

inline bool is_named(Node member, const Name& name) {
  const std::string_view text = member.name().text();
  // Most names are told apart without a call to compare them whole.
  return text.size() == name.text.size() &&
         (text.empty() || (text.front() == name.text.front() && text == name.text));
}

/// Adds the elements that it passes over to `steps`.
std::optional<Node> element_at(Node array, std::int64_t position, std::size_t& steps) {
  if (array.kind() != Kind::Array) return std::nullopt;
  if (position < 0) {
    const std::size_t count = array.children().count();
    steps += count;
    position += static_cast<std::int64_t>(count);
    if (position < 0) return std::nullopt;
  }
  for (const Node element : array.children()) {
    if (position-- == 0) return element;
    ++steps;
  }
  return std::nullopt;
}

/// A depth-first walk. Functions that take a `NodeTest` return true to stop it, either because the
/// test is satisfied or because the workspace has failed.
class Evaluator {
 public:
  Evaluator(Node root, Workspace& workspace) : root_(root), workspace_(workspace) {}

  bool select(const Query& query, Node current, NodeTest test) {
    if (!query.function) return walk(query.segments, start_of(query, current), test);
    const Workspace::Scope scope(workspace_);
    return workspace_.any_in(push_selected(query, current), test);
  }

 private:
  /// What is to be done with each node that a selector picks.
  struct Next {
    Segments segments;
    NodeTest test;
    /// The selector is being shown every descendant.
    bool descending;
  };

  [[nodiscard]] Node start_of(const Query& query, Node current) const {
    return query.absolute ? root_ : current;
  }

  bool walk(Segments segments, Node node, NodeTest test) {
    if (!workspace_.spend(1)) return true;
    if (segments.empty()) return test(node);
    if (!node.is_container()) return false;
    if (open_segments_ == max_open_segments) [[unlikely]]
      return too_deep();

    const Segment& segment = segments.front();
    const Next next{segments.subspan(1), test, segment.descendant};
    // A node's descendants are the tokens that follow it.
    const Token* const end = node.token() + (segment.descendant ? node.token()->extent() : 1);
    bool stop = false;
    ++open_segments_;
    for (const Token* token = node.token(); token != end && !stop; ++token) {
      stop =
          !workspace_.spend(1) || (Node(token).is_container() && pick(segment, Node(token), next));
    }
    --open_segments_;
    return stop;
  }

  [[gnu::cold]] bool too_deep() {
    workspace_.abandon({Fault::Limit, "the JSONPath went too deep on a single record"});
    return true;
  }

  bool go_on(Node node, const Next& next) { return walk(next.segments, node, next.test); }

  // These branch by hand, as `std::visit` would add several frames to each level of recursion in a
  // build without optimization.
  bool pick(const Segment& segment, Node node, const Next& next) {
    for (const Selector& selector : segment.selectors) {
      bool stop = false;
      if (const auto* name = std::get_if<Name>(&selector)) {
        stop = pick(*name, node, next);
      } else if (const auto* filter = std::get_if<FilterSelector>(&selector)) {
        stop = pick(*filter, node, next);
      } else if (const auto* index = std::get_if<Index>(&selector)) {
        stop = pick(*index, node, next);
      } else if (const auto* slice = std::get_if<Slice>(&selector)) {
        stop = pick(*slice, node, next);
      } else {
        stop = pick_all(node, next);
      }
      if (stop || !workspace_.spend(1)) return true;
    }
    return false;
  }

  bool pick_all(Node node, const Next& next) {
    for (const Node child : node.children()) {
      if (go_on(child, next)) return true;
    }
    return false;
  }

  bool pick(const Name& name, Node node, const Next& next) {
    if (node.kind() != Kind::Object) return false;
    std::size_t passed = 0;
    for (const Node member : node.children()) {
      ++passed;
      if (!is_named(member, name)) continue;
      if (!workspace_.spend(std::exchange(passed, 0)) || go_on(member, next)) return true;
    }
    return !workspace_.spend(passed);
  }

  bool pick(const Index& index, Node node, const Next& next) {
    std::size_t steps = 0;
    const auto element = element_at(node, index.position, steps);
    return !workspace_.spend(steps) || (element && go_on(*element, next));
  }

  bool pick(const Slice& slice, Node node, const Next& next) {
    if (node.kind() != Kind::Array || slice.step == 0) return false;
    const StackRange elements = workspace_.push_children(node);
    const auto size = static_cast<std::int64_t>(elements.size());
    const bool forward = slice.step > 0;
    const std::int64_t lowest = forward ? 0 : -1;
    const std::int64_t highest = lowest + size;
    const auto bound = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
      return given ? std::clamp(*given < 0 ? *given + size : *given, lowest, highest) : otherwise;
    };
    const std::int64_t end = bound(slice.end, forward ? highest : lowest);
    bool stop = false;
    for (std::int64_t at = bound(slice.start, forward ? lowest : highest);
         !stop && (forward ? at < end : at > end); at += slice.step) {
      stop = go_on(workspace_.at(elements.begin + static_cast<std::size_t>(at)), next);
    }
    // Not a scope, because the walk may have pushed its results above the elements.
    workspace_.remove(elements);
    return stop;
  }

  bool pick(const FilterSelector& filter, Node node, const Next& next) {
    if (filter.jayway && node.kind() == Kind::Object) {
      return holds(*filter.test, node, true) && go_on(node, next);
    }
    for (const Node child : node.children()) {
      if (!workspace_.spend(1)) return true;
      // The descent comes to this object itself, and must not select it twice.
      if (filter.jayway && next.descending && child.kind() == Kind::Object) continue;
      if (holds(*filter.test, child, filter.jayway) && go_on(child, next)) return true;
    }
    return false;
  }

  bool holds(const Expression& expression, Node current, bool jayway) {
    const auto& form = expression.form;
    if (const auto* comparison = std::get_if<ComparisonTest>(&form)) {
      const Workspace::Scope scope(workspace_);
      const Comparands left = values_of(comparison->left, current);
      const Comparands right = values_of(comparison->right, current);
      return compare(left, comparison->op, right, jayway, workspace_);
    }
    if (const auto* exists = std::get_if<Exists>(&form)) {
      return select(exists->query, current, [](Node) { return true; });
    }
    if (const auto* test = std::get_if<PatternTest>(&form)) return matches(*test, current);
    if (const auto* negated = std::get_if<Not>(&form)) {
      return !holds(*negated->operand, current, jayway);
    }
    const auto operand_holds = [&](const Expression& one) { return holds(one, current, jayway); };
    if (const auto* all = std::get_if<And>(&form)) {
      return std::ranges::all_of(all->operands, operand_holds);
    }
    return std::ranges::any_of(std::get<Or>(form).operands, operand_holds);
  }

  bool matches(const PatternTest& test, Node current) {
    const Workspace::Scope scope(workspace_);
    const StackRange subjects = push(test.subject, current);
    const auto found = [&](const text::Regex& regex) {
      return workspace_.any_in(subjects, [&](Node subject) {
        return subject.kind() == Kind::String && workspace_.matches(regex, subject.text());
      });
    };
    if (test.compiled) return found(*test.compiled);
    return workspace_.any_in(push(test.pattern, current), [&](Node pattern) {
      if (pattern.kind() != Kind::String) return false;
      const text::Regex* const regex = workspace_.compile(pattern.text(), test.whole_text);
      return regex != nullptr && found(*regex);
    });
  }

  Comparands values_of(const Operand& operand, Node current) {
    const StackRange nodes = push(operand, current);
    const auto* const query = std::get_if<Query>(&operand.form);
    if (query == nullptr || !query->is_list()) return {nodes};
    // With no `tags`, `@.tags[*]` is missing. It is an empty list only when `tags` is there.
    const Segments stem = Segments(query->segments).first(query->definite_segments);
    const auto is_source = [&](Node node) {
      return query->definite() ? node.kind() == Kind::Object : node.is_container();
    };
    return {nodes, !nodes.empty() || walk(stem, start_of(*query, current), is_source)};
  }

  StackRange push(const Operand& operand, Node current) {
    const std::size_t begin = workspace_.top();
    if (const auto* literal = std::get_if<Literal>(&operand.form)) {
      workspace_.push(literal->value);
    } else if (const auto* call = std::get_if<FunctionCall>(&operand.form)) {
      apply(*call, push(*call->argument, current));
    } else if (const auto& query = std::get<Query>(operand.form); !query.absolute) {
      push_selected(query, current);
    } else if (!workspace_.push_kept(query)) {
      workspace_.keep(query, push_selected(query, current));
    }
    return workspace_.since(begin);
  }

  StackRange push_selected(const Query& query, Node current) {
    const std::size_t begin = workspace_.top();
    walk(query.segments, start_of(query, current), [&](Node node) {
      workspace_.push(node);
      return false;
    });
    if (query.function) {
      apply_function(*query.function, workspace_.since(begin), !query.definite(), workspace_);
    }
    return workspace_.since(begin);
  }

  /// Replaces `argument`, at the top of the stack, with the call's result.
  void apply(const FunctionCall& call, StackRange argument) {
    switch (call.callee) {
      case FunctionCall::Callee::Length:
        apply_function(Function::Length, argument, /*gathered=*/false, workspace_);
        break;
      case FunctionCall::Callee::Count:
        workspace_.remove(argument);
        workspace_.push(workspace_.number(argument.size()));
        break;
      case FunctionCall::Callee::Value:
        if (argument.size() != 1) workspace_.remove(argument);
        break;
    }
  }

  Node root_;
  Workspace& workspace_;
  std::size_t open_segments_ = 0;
};

/// Shows `test` each node that `query` selects until it returns true, and says whether it did. The
/// answer means nothing if `workspace` has failed afterwards.
bool evaluate(const Query& query, Node root, Workspace& workspace, NodeTest test) {
  // The caller may well read each node's text.
  return Evaluator(root, workspace).select(query, root, [&](Node node) {
    return !workspace.spend_on(node.text()) || test(node);
  });
}

/// `evaluate` for segments that are single names or indexes, which need no budget: no node is
/// visited twice.
bool follow(Segments segments, Node node, NodeTest test) {
  if (segments.empty()) return test(node);
  const Selector& selector = segments.front().selectors.front();
  if (const auto* name = std::get_if<Name>(&selector)) {
    if (node.kind() != Kind::Object) return false;
    for (const Node member : node.children()) {
      if (!is_named(member, *name)) continue;
      if (segments.size() == 1 ? test(member) : follow(segments.subspan(1), member, test))
        return true;
    }
    return false;
  }
  std::size_t steps = 0;
  const auto element = element_at(node, std::get<Index>(selector).position, steps);
  return element && follow(segments.subspan(1), *element, test);
}

}  // namespace
}  // namespace sluice::json::path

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
