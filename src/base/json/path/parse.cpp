#include <algorithm>
#include <utility>

#include "base/json/grammar.h"
#include "base/json/parser.h"
#include "base/json/path.h"
#include "base/json/path/operators.h"
#include "base/json/path/scanner.h"
#include "base/json/path/syntax.h"
#include "base/json/write.h"
#include "base/text/utf8.h"

namespace sluice::json::path {
namespace {

/// How deep parentheses, filters and calls may nest, counted together.
constexpr std::size_t max_nesting = 64;

constexpr std::pair<std::string_view, Function> functions[] = {
    {"length", Function::Length}, {"keys", Function::Keys}, {"first", Function::First},
    {"last", Function::Last},     {"min", Function::Min},   {"max", Function::Max},
    {"sum", Function::Sum},       {"avg", Function::Avg},   {"stddev", Function::Stddev},
};

constexpr std::pair<std::string_view, FunctionCall::Callee> callees[] = {
    {"length(", FunctionCall::Callee::Length},
    {"count(", FunctionCall::Callee::Count},
    {"value(", FunctionCall::Callee::Value},
};

bool has_regex_operator(std::string_view text) {
  char quote = '\0';
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (quote == '\0') {
      if (text.substr(at).starts_with("=~")) return true;
      if (text[at] == '\'' || text[at] == '"') quote = text[at];
    } else if (text[at] == '\\') {
      ++at;
    } else if (text[at] == quote) {
      quote = '\0';
    }
  }
  return false;
}

Result<> copy_scalar(Scanner& scanner, std::string& json) {
  const Scanner start = scanner;
  if (scanner.at_string()) {
    append_string(json, SLUICE_TRY(scanner.take_string()));
  } else if (scanner.peek() == '-' || is_digit(scanner.peek())) {
    json += SLUICE_TRY(scanner.take_number());
  } else if (const auto word = scanner.take_word();
             word == "true" || word == "false" || word == "null") {
    json += word;
  } else {
    return start.refuse("expected a value, such as a path from @, a number or a quoted string");
  }
  return {};
}

/// Rewrites the literal as JSON, from which it differs in its quotes.
Result<> copy_value(Scanner& scanner, std::string& json) {
  std::size_t depth = 0;
  while (true) {
    if (scanner.take_spaced("[")) {
      json += '[';
      if (++depth > max_depth) return scanner.refuse("the array is nested too deeply");
      if (scanner.peek() != ']') continue;
    } else {
      SLUICE_TRY(copy_scalar(scanner, json));
    }
    for (; depth > 0 && !scanner.take_spaced(","); --depth) {
      SLUICE_TRY(scanner.expect("]"));
      json += ']';
    }
    if (depth == 0) return {};
    json += ',';
  }
}

/// Reads a string, a number, `true`, `false`, `null`, or an array of these.
Result<Literal> take_literal(Scanner& scanner) {
  struct Storage {
    std::string json;
    Parser parser;
  };
  auto storage = std::make_shared<Storage>();
  SLUICE_TRY(copy_value(scanner, storage->json));
  const auto value = SLUICE_TRY(storage->parser.parse(storage->json));
  return Literal{value.value(), std::move(storage)};
}

template <typename T>
std::unique_ptr<const T> boxed(T value) {
  return std::make_unique<const T>(std::move(value));
}

/// Recursive descent. Each rule starts at its first character and stops after its last.
class Grammar {
 public:
  explicit Grammar(std::string_view text) : in_(text) {}

  Result<Query> path() {
    if (in_.rest().empty()) return in_.refuse("it is empty");
    if (is_blank(in_.peek())) return in_.refuse("it starts with white space");
    Query query;
    // `@` alone is the root, as in Jayway, but `@type` is a bare name.
    const bool rooted = in_.take("$") || (Scanner(in_).take_name() == "@" && in_.take("@"));
    if (!rooted) SLUICE_TRY(after_dot(query, false));
    SLUICE_TRY(segments(query));
    in_.skip_blanks();
    if (!in_.rest().empty()) return in_.refuse("expected '.', '[' or the end of the path");
    return query;
  }

 private:
  Result<> segments(Query& query) {
    while (true) {
      Scanner ahead = in_;
      ahead.skip_blanks();
      if (ahead.peek() != '.' && ahead.peek() != '[') break;
      in_ = ahead;
      if (query.function) return in_.refuse("nothing can follow a function");
      const bool descendant = in_.take("..");
      if (!descendant) in_.take(".");
      SLUICE_TRY(after_dot(query, descendant));
    }
    query.definite_segments =
        std::ranges::find_if_not(query.segments, &Segment::definite) - query.segments.begin();
    return {};
  }

  /// Adds a segment to `query`, or its function.
  Result<> after_dot(Query& query, bool descendant) {
    Segment segment{.descendant = descendant};
    if (in_.take("[")) {
      in_.skip_blanks();
      do {
        segment.selectors.push_back(SLUICE_TRY(selector()));
      } while (in_.take_spaced(","));
      SLUICE_TRY(in_.expect("]"));
    } else if (in_.take("*")) {
      segment.selectors.emplace_back(Wildcard{});
    } else {
      const Scanner start = in_;
      const std::string_view name = in_.take_name();
      if (name.empty()) return in_.refuse("expected a member name");
      if (!descendant && in_.take("(")) {
        query.function = SLUICE_TRY(function(name, start));
        return in_.expect(")");
      }
      segment.selectors.emplace_back(Name{std::string(name)});
    }
    query.segments.push_back(std::move(segment));
    return {};
  }

  static Result<Function> function(std::string_view written, const Scanner& start) {
    for (const auto& [name, known] : functions) {
      if (name == written) return known;
    }
    return start.refuse(
        "the functions are length(), min(), max(), avg(), sum(), stddev(), keys(), first() and "
        "last()");
  }

  Result<Selector> selector() {
    if (in_.at_string()) return Name{SLUICE_TRY(in_.take_string())};
    if (in_.take("*")) return Wildcard{};
    if (in_.take_spaced("?")) return filter();

    const auto start = SLUICE_TRY(in_.take_integer());
    if (!in_.take_spaced(":")) {
      if (start) return Index{*start};
      return in_.refuse("expected a quoted name, an index, a slice, '*' or a filter");
    }
    Slice slice{.start = start, .end = SLUICE_TRY(in_.take_integer())};
    if (in_.take_spaced(":")) slice.step = SLUICE_TRY(in_.take_integer()).value_or(1);
    return slice;
  }

  Result<Selector> filter() {
    const char* const start = in_.rest().data();
    auto test = boxed(SLUICE_TRY(expression()));
    const bool one_group = last_group_.data() == start && last_group_.end() == in_.rest().begin();
    return FilterSelector{std::move(test), one_group};
  }

  template <typename T>
  Result<T> nested(Result<T> (Grammar::*rule)()) {
    if (nesting_ == max_nesting) {
      return in_.refuse(formatted("it is nested more than {} deep", max_nesting));
    }
    ++nesting_;
    auto result = (this->*rule)();
    --nesting_;
    return result;
  }

  template <typename Junction>
  Result<Expression> joined(std::string_view symbol, Result<Expression> (Grammar::*rule)()) {
    std::vector<Expression> operands;
    do {
      operands.push_back(SLUICE_TRY((this->*rule)()));
    } while (in_.take_spaced(symbol));
    if (operands.size() == 1) return std::move(operands.front());
    return Expression{Junction{std::move(operands)}};
  }

  Result<Expression> expression() { return nested(&Grammar::disjunction); }
  Result<Expression> disjunction() { return joined<Or>("||", &Grammar::conjunction); }
  Result<Expression> conjunction() { return joined<And>("&&", &Grammar::negation); }

  Result<Expression> negation() {
    const Scanner start = in_;
    if (!in_.take_spaced("!")) return test();
    const bool grouped = in_.peek() == '(';
    auto operand = boxed(SLUICE_TRY(test()));
    if (!grouped && std::holds_alternative<ComparisonTest>(operand->form)) {
      return start.refuse("a negated comparison needs parentheses");
    }
    return Expression{Not{std::move(operand)}};
  }

  Result<Expression> test() {
    const Scanner start = in_;
    if (in_.take_spaced("(")) {
      Expression inner = SLUICE_TRY(expression());
      SLUICE_TRY(in_.expect(")"));
      last_group_ = {start.rest().begin(), in_.rest().begin()};
      return inner;
    }
    if (in_.take_spaced("match(")) return pattern_test(true);
    if (in_.take_spaced("search(")) return pattern_test(false);

    Operand left = SLUICE_TRY(operand());
    if (const auto signature = take_operator(in_)) {
      SLUICE_TRY(check_operand(left, signature->left, start));
      Operand right = SLUICE_TRY(checked_operand(signature->right));
      return Expression{ComparisonTest{std::move(left), signature->op, std::move(right)}};
    }
    in_.skip_blanks();
    auto* const query = std::get_if<Query>(&left.form);
    if (query == nullptr ||
        !(in_.rest().empty() || std::string_view(")],&|").contains(in_.peek()))) {
      return in_.refuse(
          "expected an operator: ==, !=, <, <=, >, >=, in, nin, contains, subsetof, anyof, noneof, "
          "size or empty");
    }
    return Expression{Exists{std::move(*query)}};
  }

  Result<Expression> pattern_test(bool whole_text) {
    Operand subject = SLUICE_TRY(checked_operand(Wants::Value));
    SLUICE_TRY(in_.expect(","));
    in_.skip_blanks();
    const Scanner start = in_;
    Operand pattern = SLUICE_TRY(checked_operand(Wants::Value));
    SLUICE_TRY(in_.expect(")"));

    std::optional<text::Regex> compiled;
    const auto* const literal = std::get_if<Literal>(&pattern.form);
    if (literal != nullptr && literal->value.kind() == Kind::String) {
      auto regex = compile_pattern(literal->value.text(), whole_text);
      if (!regex) return start.refuse(regex.error().message);
      compiled = *std::move(regex);
    }
    return Expression{
        PatternTest{std::move(subject), std::move(pattern), whole_text, std::move(compiled)}};
  }

  Result<Operand> checked_operand(Wants wants) {
    const Scanner start = in_;
    Operand result = SLUICE_TRY(operand());
    SLUICE_TRY(check_operand(result, wants, start));
    return result;
  }

  Result<Operand> operand() {
    if (const bool absolute = in_.take("$"); absolute || in_.take("@")) {
      Query query{.absolute = absolute};
      SLUICE_TRY(segments(query));
      return Operand{std::move(query)};
    }
    for (const auto& [opening, callee] : callees) {
      if (in_.take_spaced(opening)) return call(callee);
    }
    return Operand{SLUICE_TRY(take_literal(in_))};
  }

  Result<Operand> call(FunctionCall::Callee callee) {
    const Scanner start = in_;
    auto argument = boxed(SLUICE_TRY(nested(&Grammar::operand)));
    if (callee == FunctionCall::Callee::Length) {
      SLUICE_TRY(check_operand(*argument, Wants::Value, start));
    } else if (!std::holds_alternative<Query>(argument->form)) {
      return start.refuse("expected a path from @ or $");
    }
    SLUICE_TRY(in_.expect(")"));
    return Operand{FunctionCall{callee, std::move(argument)}};
  }

  Scanner in_;
  std::size_t nesting_ = 0;
  /// The text of the parenthesized expression that closed last.
  std::string_view last_group_;
};

}  // namespace

Result<text::Regex> compile_pattern(std::string_view pattern, bool whole_text) {
  const text::RegexOptions options{.ignore_case = false, .whole_text = whole_text};
  auto regex = text::Regex::compile(std::string("(*ANYCRLF)").append(pattern), options);
  if (regex) return regex;
  // The position in a refusal has to count from the start of the pattern as it was written.
  auto as_written = text::Regex::compile(pattern, options);
  return as_written ? regex : as_written;
}

}  // namespace sluice::json::path

sluice::Result<sluice::json::Path> sluice::json::Path::compile(std::string_view text) {
  if (!text::is_utf8(text)) return path::refuse_path("it is not valid UTF-8");
  if (text::count_code_points(text) > max_path_characters) {
    return path::refuse_path(formatted("it is longer than {} characters", max_path_characters));
  }
  if (path::has_regex_operator(text)) {
    return fail(Fault::Invalid,
                "JSONPath's =~ operator is not supported, because its match has no time limit; "
                "test that path with a condition and its regex operator, matches, or use search()");
  }
  path::Syntax syntax{SLUICE_TRY(path::Grammar(text).path()), text.size()};
  return Path(std::make_shared<const path::Syntax>(std::move(syntax)));
}
