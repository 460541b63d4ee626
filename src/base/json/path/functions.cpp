#include "base/json/path/functions.h"

#include "base/json/decimal.h"
#include "base/json/number.h"
#include "base/text/utf8.h"

namespace sluice::json::path {
namespace {

/// Calls `visit` with each node in `range` that is a number.
template <typename Visit>
void for_numbers(StackRange range, Workspace& workspace, const Visit& visit) {
  workspace.any_in(range, [&](Node node) {
    if (node.kind() == Kind::Number && workspace.spend(1 + node.text().size() / 8)) visit(node);
    return false;
  });
}

std::optional<Node> extreme(Function function, StackRange values, Workspace& workspace) {
  const auto beats =
      function == Function::Min ? std::strong_ordering::less : std::strong_ordering::greater;
  std::optional<Node> best;
  for_numbers(values, workspace, [&](Node node) {
    if (best) workspace.spend(best->text().size() / 8);
    if (!best || compare_numbers(node.text(), best->text()) == beats) best = node;
  });
  return best;
}

Decimal decimal_of(Node number, Workspace& workspace) {
  const auto value = Decimal::parse(number.text());
  if (!value) workspace.abandon({Fault::Limit, "a number's exponent is too large to compute with"});
  return value.value_or(Decimal());
}

std::optional<Node> statistic(Function function, StackRange values, Workspace& workspace) {
  Decimal sum;
  std::int64_t count = 0;
  for_numbers(values, workspace, [&](Node node) {
    sum = sum + decimal_of(node, workspace);
    ++count;
  });
  if (count == 0) return std::nullopt;
  if (function == Function::Sum) return workspace.number(sum);
  if (function == Function::Avg) return workspace.number(sum / count);

  // Deviations are taken `count` times over, so that no inexact mean enters them.
  Decimal squares;
  for_numbers(values, workspace, [&](Node node) {
    const Decimal deviation = decimal_of(node, workspace) * Decimal(count) - sum;
    squares = squares + deviation * deviation;
  });
  return workspace.number((squares / count).square_root() / count);
}

/// Replaces `values`, at the top of the stack, with their one result or with none.
void reduce(Function function, StackRange values, Workspace& workspace) {
  if (values.empty()) return;
  std::optional<Node> result;
  if (function == Function::First || function == Function::Last) {
    result = workspace.at(function == Function::First ? values.begin : values.end - 1);
  } else if (function == Function::Min || function == Function::Max) {
    result = extreme(function, values, workspace);
  } else {
    result = statistic(function, values, workspace);
  }
  workspace.remove(values);
  if (result) workspace.push(*result);
}

void push_results(Function function, Node node, Workspace& workspace) {
  if (function == Function::Length) {
    if (const auto length = length_of(node, workspace)) workspace.push(workspace.number(*length));
  } else if (function == Function::Keys) {
    if (node.kind() != Kind::Object) return;
    for (const Node member : node.children()) {
      if (workspace.spend(1)) workspace.push(member.name());
    }
  } else if (node.kind() == Kind::Array) {
    reduce(function, workspace.push_children(node), workspace);
  }
}

}  // namespace

std::optional<std::size_t> length_of(Node node, Workspace& workspace) {
  if (node.kind() == Kind::String) {
    workspace.spend_on(node.text());
    return text::count_code_points(node.text());
  }
  if (!node.is_container()) return std::nullopt;
  const std::size_t count = node.children().count();
  workspace.spend(count);
  return count;
}

void apply_function(Function function, StackRange selected, bool gathered, Workspace& workspace) {
  workspace.any_in(selected, [&](Node node) {
    push_results(function, node, workspace);
    return false;
  });

  if (gathered && function != Function::Length && function != Function::Keys) {
    const std::size_t begin = workspace.top();
    workspace.any_in(selected, [&](Node node) {
      if (node.kind() != Kind::Array) workspace.push(node);
      return false;
    });
    reduce(function, workspace.since(begin), workspace);
  }
  workspace.remove(selected);
}

}  // namespace sluice::json::path
