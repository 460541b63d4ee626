#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/filter/operators/operator.h"
#include "sluice/result.h"

namespace sluice::filter {

enum class Scope { Value, Key, Header };

/// The parts of `TARGET OP [VALUE]`.
struct Condition {
  Scope scope = Scope::Value;
  /// The header's name, or the path into the key or value, as a view of the parsed text. Absent for
  /// their whole text.
  std::optional<std::string_view> selector;
  /// Never null in a parsed condition.
  const Operator* op = nullptr;
  /// Without its quotes.
  std::string operand;
};

/// Reads one condition, or several that are joined by `and` or `&&`. Any other way of joining them
/// is refused, and never taken for part of a value. A refusal repeats none of `text`.
/// web/src/messages/condition.ts follows the same rules.
Result<std::vector<Condition>> parse_conditions(std::string_view text);

/// Reads just a target, and leaves `op` null.
Result<Condition> parse_target(std::string_view text);

/// A spelling of `text` as one condition, whose value is all that follows the first operator, less
/// one pair of quotes. It is `text` itself where that already reads so, or has no such operator.
/// A store migration calls it, so its result must never change: it knows a fixed set of operators.
std::string as_one_condition(std::string_view text);

}  // namespace sluice::filter
