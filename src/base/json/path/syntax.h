#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/json/node.h"
#include "base/text/regex.h"

/// The tree of a compiled JSONPath. It does not change once parsed, and its depth is bounded, so
/// code may recurse over it.
namespace sluice::json::path {

struct Expression;
struct Operand;

struct Name {
  std::string text;
};

/// A negative index counts from the end.
struct Index {
  std::int64_t position = 0;
};

struct Wildcard {};

struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;
  std::int64_t step = 1;
};

struct FilterSelector {
  std::unique_ptr<const Expression> test;
  /// Written `?( … )`: on an object it tests the object and not its members, and numbers compare
  /// with text that spells a number.
  bool jayway = false;
};

using Selector = std::variant<Name, Index, Wildcard, Slice, FilterSelector>;

struct Segment {
  /// Written with `..`.
  bool descendant = false;
  std::vector<Selector> selectors;

  /// Whether it is a single name or index.
  [[nodiscard]] bool definite() const {
    return !descendant && selectors.size() == 1 &&
           (std::holds_alternative<Name>(selectors[0]) ||
            std::holds_alternative<Index>(selectors[0]));
  }
};

/// Jayway's functions, which end a query: `$.prices.sum()`.
enum class Function { Length, Keys, First, Last, Min, Max, Sum, Avg, Stddev };

struct Query {
  /// Starts at `$` and not at `@`.
  bool absolute = true;
  std::vector<Segment> segments;
  /// How many segments at the start are definite.
  std::size_t definite_segments = 0;
  std::optional<Function> function;

  [[nodiscard]] bool definite() const { return definite_segments == segments.size(); }

  /// Whether it stands for a list of values, and not for one value or none.
  [[nodiscard]] bool is_list() const {
    if (!function || function == Function::Length) return !definite();
    return function == Function::Keys;
  }
};

struct Literal {
  Node value;
  /// What `value` points into.
  std::shared_ptr<const void> storage;
};

/// One of the RFC's functions that give a value: `count(@.*)`.
struct FunctionCall {
  enum class Callee { Length, Count, Value };

  Callee callee;
  /// A query, unless the callee is `Length`.
  std::unique_ptr<const Operand> argument;
};

struct Operand {
  std::variant<Literal, Query, FunctionCall> form;
};

enum class PathOperator {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  In,
  NotIn,
  Contains,
  SubsetOf,
  AnyOf,
  NoneOf,
  Size,
  Empty,
};

struct ComparisonTest {
  Operand left;
  PathOperator op;
  Operand right;
};

/// `match()` or `search()`.
struct PatternTest {
  Operand subject;
  Operand pattern;
  bool whole_text = false;
  /// Present when the pattern is a literal string.
  std::optional<text::Regex> compiled;
};

struct Exists {
  Query query;
};

struct Not {
  std::unique_ptr<const Expression> operand;
};

struct And {
  std::vector<Expression> operands;
};

struct Or {
  std::vector<Expression> operands;
};

struct Expression {
  std::variant<ComparisonTest, PatternTest, Exists, Not, And, Or> form;
};

struct Syntax {
  Query query;
  /// The bytes of the path's text, by which its budget grows.
  std::size_t text_size = 0;
};

/// Compiles the pattern of `match()` or `search()`, in which case matters and, as RFC 9485 has it,
/// a dot is anything but a line feed or a carriage return.
Result<text::Regex> compile_pattern(std::string_view pattern, bool whole_text);

}  // namespace sluice::json::path
