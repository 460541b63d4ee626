#include "filter/condition.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"
#include "json/grammar.h"
#include "json/path.h"

namespace sluice::filter {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view symbols = "=!<>~";
constexpr std::string_view word_ends = " \t\r\n\"'";
constexpr std::string_view operator_names =
    "=, !=, contains, matches, >, >=, <, <=, exists or missing";

std::optional<Operator> operator_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Operator>, 11> operators{{
      {"=", Operator::Equal},
      {"==", Operator::Equal},
      {"!=", Operator::NotEqual},
      {"contains", Operator::Contains},
      {"matches", Operator::Matches},
      {">", Operator::Greater},
      {">=", Operator::AtLeast},
      {"<", Operator::Less},
      {"<=", Operator::AtMost},
      {"exists", Operator::Exists},
      {"missing", Operator::Missing},
  }};
  for (const auto& [spelling, op] : operators) {
    if (spelling == name) return op;
  }
  return std::nullopt;
}

bool is_quote(char c) { return c == '"' || c == '\''; }

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && is_quote(text.front()) && text.back() == text.front();
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// The run of symbols, or the word, that `text` starts with.
std::string_view first_token(std::string_view text) {
  const std::size_t run = text.find_first_not_of(symbols);
  return text.substr(0, run != 0 ? run : text.find_first_of(word_ends));
}

bool starts_operator(std::string_view text, std::size_t at) {
  if (text.substr(at).starts_with("!=") || std::string_view("=<>").contains(text[at])) return true;
  return at > 0 && json::is_blank(text[at - 1]) && operator_named(first_token(text.substr(at)));
}

/// Where the operator after a path starts: the first one outside brackets and their quotes. It is
/// the size of `text` when there is none, and `npos` when a bracket is left open.
std::size_t end_of_path(std::string_view text) {
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == '\\') ++at;
      if (c == quote) quote = 0;
    } else if (c == '[' || c == '(') {
      ++depth;
    } else if (depth > 0) {
      if (c == ']' || c == ')') --depth;
      if (is_quote(c)) quote = c;
    } else if (starts_operator(text, at)) {
      return at;
    }
  }
  return depth == 0 ? text.size() : npos;
}

/// Removes a prefix of `size` bytes from `text`, and gives it.
std::string_view take(std::string_view& text, std::size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}

Result<std::string_view> take_path(std::string_view& text) {
  const std::size_t end = end_of_path(text);
  // The path's own parser says best what is wrong with its brackets.
  if (end == npos) SLUICE_TRY(json::Path::compile(text));
  const std::string_view path = trim(take(text, end));
  if (path.empty()) return fail(Fault::Invalid, "give a path after the colon, or leave both out");
  return path;
}

Result<std::string_view> take_header_name(std::string_view& text) {
  if (!text.empty() && is_quote(text.front())) {
    const std::size_t close = text.find(text.front(), 1);
    if (close == npos) return fail(Fault::Invalid, "the header's name has no closing quote");
    return unquoted(take(text, close + 1));
  }
  std::size_t end = 0;
  while (end < text.size() && !json::is_blank(text[end]) && !starts_operator(text, end)) ++end;
  if (end == 0) return fail(Fault::Invalid, "name the header, right after the colon");
  return take(text, end);
}

Result<Condition> take_target(std::string_view& text) {
  if (text.starts_with('$')) return Condition{.selector = SLUICE_TRY(take_path(text))};

  const std::string_view word = take(text, text.find_first_of(": \t\r\n=!<>"));
  const bool has_selector = json::take(text, ':');
  if (word == "header") {
    if (!has_selector) return fail(Fault::Invalid, "name the header, as in header:trace-id");
    return Condition{.scope = Scope::Header, .selector = SLUICE_TRY(take_header_name(text))};
  }
  if (word != "value" && word != "key") {
    return fail(Fault::Invalid,
                "start with value, key, value:PATH, key:PATH, header:NAME or a path such as $.a");
  }
  Condition condition{.scope = word == "key" ? Scope::Key : Scope::Value};
  if (has_selector) condition.selector = SLUICE_TRY(take_path(text));
  return condition;
}

/// A mistyped run of symbols is refused whole. Read as `=` and a value, `=>3` would match nothing
/// in silence.
Result<Operator> take_operator(std::string_view& text) {
  text = trim(text);
  const std::string_view name = take(text, first_token(text).size());
  if (const std::optional<Operator> op = operator_named(name)) return *op;
  if (name == "=~") {
    return fail(Fault::Invalid, "the =~ operator is not supported; use matches for a pattern");
  }
  return fail(Fault::Invalid, "after the target comes one of the operators {}", operator_names);
}

}  // namespace

Result<Condition> parse_condition(std::string_view text) {
  text = trim(text);
  Condition condition = SLUICE_TRY(take_target(text));
  condition.op = SLUICE_TRY(take_operator(text));
  text = trim(text);
  if (condition.op == Operator::Exists || condition.op == Operator::Missing) {
    if (!text.empty()) return fail(Fault::Invalid, "exists and missing compare nothing");
  } else if (text.empty()) {
    return fail(Fault::Invalid, "enter something to compare against, or \"\" for empty text");
  }
  condition.operand = unquoted(text);
  return condition;
}

}  // namespace sluice::filter
