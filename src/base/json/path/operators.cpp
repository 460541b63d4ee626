#include "base/json/path/operators.h"

#include <string_view>
#include <utility>

#include "base/core/strings.h"

namespace sluice::json::path {
namespace {

/// Longer symbols come first.
constexpr std::pair<std::string_view, PathOperator> symbols[] = {
    {"==", PathOperator::Equal},       {"!=", PathOperator::NotEqual},
    {"<=", PathOperator::LessOrEqual}, {">=", PathOperator::GreaterOrEqual},
    {"<", PathOperator::Less},         {">", PathOperator::Greater},
};

constexpr std::pair<std::string_view, Signature> words[] = {
    {"in", {Wants::Value, PathOperator::In, Wants::Array}},
    {"nin", {Wants::Value, PathOperator::NotIn, Wants::Array}},
    {"contains", {Wants::ArrayOrValue, PathOperator::Contains, Wants::Value}},
    {"subsetof", {Wants::Array, PathOperator::SubsetOf, Wants::Array}},
    {"anyof", {Wants::Array, PathOperator::AnyOf, Wants::Array}},
    {"noneof", {Wants::Array, PathOperator::NoneOf, Wants::Array}},
    {"size", {Wants::ArrayOrValue, PathOperator::Size, Wants::Number}},
    {"empty", {Wants::ArrayOrValue, PathOperator::Empty, Wants::Boolean}},
};

}  // namespace

std::optional<Signature> take_operator(Scanner& scanner) {
  for (const auto& [symbol, op] : symbols) {
    if (scanner.take_spaced(symbol)) return Signature{Wants::Value, op, Wants::Value};
  }
  Scanner ahead = scanner;
  ahead.skip_blanks();
  const std::string written = ascii_lower(ahead.take_word());
  for (const auto& [word, signature] : words) {
    if (written != word) continue;
    scanner = ahead;
    scanner.skip_blanks();
    return signature;
  }
  return std::nullopt;
}

Result<> check_operand(const Operand& operand, Wants wants, const Scanner& start) {
  if (const auto* query = std::get_if<Query>(&operand.form)) {
    if (query->is_list() && wants != Wants::Array && wants != Wants::ArrayOrValue) {
      return start.refuse(
          "this path can select several values where one is needed (test a list with contains, "
          "anyof or size)");
    }
  } else if (const auto* literal = std::get_if<Literal>(&operand.form)) {
    const Kind kind = literal->value.kind();
    if (wants == Wants::Array && kind != Kind::Array) return start.refuse("expected an array");
    if (wants == Wants::Number && kind != Kind::Number) return start.refuse("expected a number");
    if (wants == Wants::Boolean && kind != Kind::Boolean) {
      return start.refuse("expected true or false");
    }
  }
  return {};
}

}  // namespace sluice::json::path
