#include "base/json/path/compare.h"

#include <compare>
#include <cstring>
#include <optional>
#include <variant>

#include "base/json/number.h"
#include "base/json/path/functions.h"

namespace sluice::json::path {
namespace {

/// A node, or the list that a path selected.
using Value = std::variant<Node, StackRange>;

bool is(const Value& value, Kind kind) {
  const auto* const node = std::get_if<Node>(&value);
  return (node != nullptr ? node->kind() : Kind::Array) == kind;
}

class Comparer {
 public:
  Comparer(Workspace& workspace, bool jayway) : workspace_(workspace), jayway_(jayway) {}

  bool compare(Comparands left, PathOperator op, Comparands right) {
    const bool no_left = left.nodes.empty() && !left.is_list;
    const bool no_right = right.nodes.empty() && !right.is_list;
    if (!no_left && !no_right) {
      return any_value(left, [&](const Value& one) {
        return any_value(right, [&](const Value& other) { return holds(one, op, other); });
      });
    }
    switch (op) {
      case PathOperator::Equal:
      case PathOperator::LessOrEqual:
      case PathOperator::GreaterOrEqual:
        return no_left && no_right;
      case PathOperator::NotEqual:
        return no_left != no_right;
      case PathOperator::NotIn:
        return any_value(right, [](const Value& value) { return is(value, Kind::Array); });
      default:
        return false;
    }
  }

 private:
  template <typename Test>
  bool any_value(Comparands values, const Test& test) {
    return values.is_list ? test(values.nodes) : workspace_.any_in(values.nodes, test);
  }

  /// The parser has seen to it that a list stands only where an array can.
  bool holds(const Value& left, PathOperator op, const Value& right) {
    const Workspace::Scope scope(workspace_);
    const auto node = [](const Value& value) { return std::get<Node>(value); };
    switch (op) {
      case PathOperator::Equal:
        return equal(node(left), node(right));
      case PathOperator::NotEqual:
        return !equal(node(left), node(right));
      case PathOperator::Less:
        return std::is_lt(order(node(left), node(right)));
      case PathOperator::LessOrEqual:
        return at_most(node(left), node(right));
      case PathOperator::Greater:
        return std::is_gt(order(node(left), node(right)));
      case PathOperator::GreaterOrEqual:
        return at_most(node(right), node(left));
      case PathOperator::In:
        return is(right, Kind::Array) && has(elements(right), node(left));
      case PathOperator::NotIn:
        return is(right, Kind::Array) && !has(elements(right), node(left));
      case PathOperator::Contains:
        if (is(left, Kind::Array)) return has(elements(left), node(right));
        return has_substring(node(left), node(right));
      case PathOperator::SubsetOf:
      case PathOperator::AnyOf:
      case PathOperator::NoneOf:
        return is(left, Kind::Array) && is(right, Kind::Array) &&
               sets_relate(elements(left), op, elements(right));
      case PathOperator::Size: {
        const auto size = is(left, Kind::Object) ? std::nullopt : size_of(left);
        return size && is(right, Kind::Number) && equal(workspace_.number(*size), node(right));
      }
      case PathOperator::Empty: {
        const auto size = size_of(left);
        return size && is(right, Kind::Boolean) && (*size == 0) == (node(right).text() == "true");
      }
    }
    return false;
  }

  StackRange elements(const Value& array) {
    const auto* const node = std::get_if<Node>(&array);
    return node != nullptr ? workspace_.push_children(*node) : std::get<StackRange>(array);
  }

  std::optional<std::size_t> size_of(const Value& value) {
    const auto* const node = std::get_if<Node>(&value);
    return node != nullptr ? length_of(*node, workspace_) : std::get<StackRange>(value).size();
  }

  bool has(StackRange set, Node wanted) {
    return workspace_.any_in(set, [&](Node element) { return equal(element, wanted); });
  }

  bool sets_relate(StackRange left, PathOperator op, StackRange right) {
    if (op == PathOperator::SubsetOf) {
      return !workspace_.any_in(left, [&](Node element) { return !has(right, element); });
    }
    const bool overlap = workspace_.any_in(left, [&](Node element) { return has(right, element); });
    return overlap == (op == PathOperator::AnyOf);
  }

  bool has_substring(Node whole, Node part) {
    if (whole.kind() != Kind::String || part.kind() != Kind::String) return false;
    const std::string_view text = whole.text();
    // Unlike `find`, `memmem` takes linear time on any input.
    return workspace_.spend_on(text) &&
           memmem(text.data(), text.size(), part.text().data(), part.text().size()) != nullptr;
  }

  /// Only numbers and strings have an order. UTF-8's byte order is that of code points.
  std::partial_ordering order(Node left, Node right) {
    if (left.kind() == Kind::String && right.kind() == Kind::String) {
      workspace_.spend_on(left.text().substr(0, right.text().size()));
      return left.text() <=> right.text();
    }
    if (!is_number(left) || !is_number(right)) return std::partial_ordering::unordered;
    return compare_numbers(left.text(), right.text());
  }

  bool is_number(Node node) {
    const bool coerced = jayway_ && node.kind() == Kind::String;
    if (!coerced && node.kind() != Kind::Number) return false;
    if (coerced && !spells_number(node.text())) {
      workspace_.spend_on(node.text());
      return false;
    }
    // Digits are read one at a time.
    return workspace_.spend(node.text().size() / 8);
  }

  bool at_most(Node left, Node right) {
    const std::partial_ordering found = order(left, right);
    return found == std::partial_ordering::unordered ? same(left, right) : std::is_lteq(found);
  }

  bool equal(Node left, Node right) {
    return left.kind() == right.kind() ? same(left, right) : std::is_eq(order(left, right));
  }

  /// Equality with no coercion, which is also what holds inside containers.
  bool same(Node left, Node right) {
    if (left.kind() != right.kind()) return false;
    if (left.is_container()) return same_content(left, right);
    if (left.kind() == Kind::Number) return std::is_eq(order(left, right));
    return left.text().size() == right.text().size() && workspace_.spend_on(left.text()) &&
           left.text() == right.text();
  }

  bool same_content(Node left, Node right) {
    if (left.token()->extent() != right.token()->extent()) return false;
    const Workspace::Scope scope(workspace_);
    const bool objects = left.kind() == Kind::Object;
    const auto push = objects ? &Workspace::push_sorted_members : &Workspace::push_children;
    const StackRange ones = (workspace_.*push)(left);
    const StackRange others = (workspace_.*push)(right);
    if (ones.size() != others.size() || workspace_.failed()) return false;
    for (std::size_t at = 0; at < ones.size(); ++at) {
      const Node one = workspace_.at(ones.begin + at);
      const Node other = workspace_.at(others.begin + at);
      if ((objects && !same(one.name(), other.name())) || !same(one, other)) return false;
    }
    return true;
  }

  Workspace& workspace_;
  bool jayway_;
};

}  // namespace

bool compare(Comparands left, PathOperator op, Comparands right, bool jayway,
             Workspace& workspace) {
  return Comparer(workspace, jayway).compare(left, op, right);
}

}  // namespace sluice::json::path
