#pragma once

#include <optional>
#include <string_view>

#include "sluice/result.h"

namespace sluice::filter {

enum class Scope { Value, Key, Header };

enum class Operator {
  Equal,
  NotEqual,
  Contains,
  Matches,
  Greater,
  AtLeast,
  Less,
  AtMost,
  Exists,
  Missing,
};

/// The parts of `TARGET OP [VALUE]`, as views of that text.
struct Condition {
  Scope scope = Scope::Value;
  /// The header's name, or the path into the key or value. Absent for their whole text.
  std::optional<std::string_view> selector;
  Operator op = Operator::Exists;
  std::string_view operand;
};

/// A refusal never repeats any of `text`.
Result<Condition> parse_condition(std::string_view text);

}  // namespace sluice::filter
