#pragma once

#include <span>
#include <string_view>

#include "engine/filter/comparison.h"
#include "sluice/result.h"

namespace sluice::filter {

/// The `OP` of a condition `TARGET OP [VALUE]`. To add one, define a constant in a new file of this
/// folder, as contains.cpp does, and give it a line in table.cpp.
struct Operator {
  /// As it is typed and listed in errors: a word such as "starts-with", or a run of `=!<>~`.
  std::string_view name;
  /// Another spelling, which errors do not list. May be empty.
  std::string_view alias;
  bool takes_operand = true;
  /// `operand` is without its quotes, may be any bytes, and lasts only for the call. An error must
  /// not repeat it.
  Result<Comparison> (*compile)(std::string_view operand) = nullptr;
};

/// In the order in which errors list them.
std::span<const Operator* const> all_operators();

/// The operator with this name or alias, or null.
const Operator* find_operator(std::string_view spelling);

}  // namespace sluice::filter
