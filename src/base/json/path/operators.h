#pragma once

#include <optional>

#include "base/json/path/scanner.h"
#include "base/json/path/syntax.h"
#include "sluice/result.h"

namespace sluice::json::path {

/// What a place in an expression can hold.
enum class Wants { Value, Array, ArrayOrValue, Number, Boolean };

struct Signature {
  Wants left;
  PathOperator op;
  Wants right;
};

/// Reads a comparison's operator and the white space around it, if one is next.
std::optional<Signature> take_operator(Scanner& scanner);

/// Refuses, at `start`, an operand with which the test could never hold.
Result<> check_operand(const Operand& operand, Wants wants, const Scanner& start);

}  // namespace sluice::json::path
