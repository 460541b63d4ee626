#include "engine/filter/condition.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/core/strings.h"
#include "base/json/grammar.h"
#include "base/json/path.h"

namespace sluice::filter {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view symbols = "=!<>~";
constexpr std::string_view word_ends = " \t\r\n\"'&|";

/// The names of the operators that `wanted` picks, as in "a, b or c", with `last` for the "or".
std::string operator_names(bool (*wanted)(const Operator&), std::string_view last) {
  std::vector<std::string> names;
  for (const Operator* const op : all_operators()) {
    if (wanted(*op)) names.emplace_back(op->name);
  }
  const std::string final_name = std::move(names.back());
  names.pop_back();
  return formatted("{} {} {}", join(names, ", "), last, final_name);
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

/// Removes a prefix of `size` bytes from `text`, and gives it.
std::string_view take(std::string_view& text, std::size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}

/// The `and`, `&&`, `or` or `||` that `text` starts with. Empty if there is none.
std::string_view joiner_at(std::string_view text) {
  if (text.starts_with("&&") || text.starts_with("||")) return text.substr(0, 2);
  const std::string_view word = text.substr(0, text.substr(0, 4).find_first_of(" \t\r\n$(!"));
  const std::string lower = ascii_lower(word.substr(0, 4));
  return lower == "and" || lower == "or" ? word : std::string_view();
}

/// Where a value with no quotes around it ends: at the first joiner, or with `text`.
std::size_t end_of_bare_value(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool starts_word = at > 0 && json::is_blank(text[at - 1]);
    if ((starts_word || !is_letter(text[at])) && !joiner_at(text.substr(at)).empty()) return at;
  }
  return text.size();
}

/// Takes a value in quotes, within which a doubled quote stands for one. Nothing if more than a
/// joiner follows the closing quote, as in `"id":5`.
std::optional<std::string> take_quoted_value(std::string_view& text) {
  if (text.empty() || !is_quote(text.front())) return std::nullopt;
  const char quote = text.front();
  std::string value;
  for (std::string_view rest = text.substr(1); rest.contains(quote); value += quote) {
    value += take(rest, rest.find(quote));
    rest.remove_prefix(1);
    if (json::take(rest, quote)) continue;
    rest = trim(rest);
    if (!rest.empty() && joiner_at(rest).empty()) break;
    text = rest;
    return value;
  }
  return std::nullopt;
}

/// What to write in place of an operator of SQL's that `text` has. Empty if it has none.
std::string_view hint_for_operator(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> hints[] = {
      {"<>", "; for <>, write !="},
      {" is not null", "; for is not null, write exists"},
      {" is null", "; for is null, write missing"},
      {" like ", "; for like, write contains, or matches and a pattern"},
      {" in ", "; for in, write a pattern, as in $.status matches ^(NEW|PAID)$"},
  };
  const std::string lower = ascii_lower(text);
  for (const auto& [foreign, hint] : hints) {
    if (lower.contains(foreign)) return hint;
  }
  return {};
}

/// What to do about a condition that starts with `word`, which is no target.
std::string_view hint_for_target(std::string_view word) {
  if (word == "timestamp" || word == "time") return "for the record's time, use --from and --to";
  if (word == "offset") return "for the record's offset, use --offset and --to-offset";
  if (word == "partition") return "for the record's partition, use --partition";
  return "a field's name has $. before it";
}

/// Refuses a value with no quotes that is almost never meant as text, and would match nothing.
Result<> refuse_habits(const Operator& op, std::string_view value) {
  if (value.ends_with(';')) {
    return fail(Fault::Invalid,
                "the value ends in a semicolon: leave it out, or put quotes around the value");
  }
  if ((op.name == "=" || op.name == "!=") && ascii_lower(value) == "null") {
    return fail(Fault::Invalid,
                "a null cannot be compared: write {} with no value, or put quotes around the word "
                "to compare with it as text",
                op.name == "=" ? "missing" : "exists");
  }
  return {};
}

/// The rules that depend on which operators there are, as an operator also ends a path or a name.
class ConditionParser {
 public:
  using FindOperator = const Operator* (*)(std::string_view spelling);
  /// A further check of a value that has no quotes.
  using CheckBare = Result<> (*)(const Operator& op, std::string_view value);
  explicit ConditionParser(FindOperator find, CheckBare check = nullptr)
      : find_(find), check_bare_(check) {}

  Result<std::vector<Condition>> parse(std::string_view text) const {
    constexpr std::string_view as_text = "to search for the words, put quotes around the value";
    std::vector<Condition> conditions{SLUICE_TRY(take_condition(text))};
    while (!text.empty()) {
      const std::string joiner = ascii_lower(take(text, joiner_at(text).size()));
      if (joiner == "or" || joiner == "||") {
        return fail(
            Fault::Invalid,
            "conditions cannot be joined with \"{}\": use a pattern, as in $.status matches "
            "^(NEW|PAID)$, or a JSONPath, as in $[?(@.a == 1 || @.b == 2)]; {}",
            joiner, as_text);
      }
      auto next = take_condition(text);
      if (!next) {
        return fail(Fault::Invalid, "after \"{}\" comes another condition ({}); {}", joiner,
                    next.error().message, as_text);
      }
      conditions.push_back(*std::move(next));
    }
    return conditions;
  }

  Result<Condition> take_target_and_operator(std::string_view& text) const {
    text = trim(text);
    const std::string_view whole = text;
    Condition condition = SLUICE_TRY(take_target(text));
    auto op = take_operator(text);
    if (!op) return fail(Fault::Invalid, "{}{}", op.error().message, hint_for_operator(whole));
    condition.op = *op;
    text = trim(text);
    return condition;
  }

  Result<Condition> parse_target(std::string_view text) const {
    Condition condition = SLUICE_TRY(take_target(text));
    if (trim(text).empty()) return condition;
    return fail(Fault::Invalid,
                "something follows the target: a comparison belongs in a condition");
  }

 private:
  bool starts_operator(std::string_view text, std::size_t at) const {
    if (text.substr(at).starts_with("!=") || std::string_view("=<>").contains(text[at]))
      return true;
    return at > 0 && json::is_blank(text[at - 1]) && find_(first_token(text.substr(at))) != nullptr;
  }

  /// Where the operator after a path starts: the first one outside brackets and their quotes. It is
  /// the size of `text` when there is none, and `npos` when a bracket is left open.
  std::size_t end_of_path(std::string_view text) const {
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

  Result<std::string_view> take_path(std::string_view& text) const {
    const std::size_t end = end_of_path(text);
    // The path's own parser says best what is wrong with its brackets.
    if (end == npos) SLUICE_TRY(json::Path::compile(text));
    const std::string_view path = trim(take(text, end));
    if (path.empty()) return fail(Fault::Invalid, "give a path after the colon, or leave both out");
    return path;
  }

  Result<std::string_view> take_header_name(std::string_view& text) const {
    if (!text.empty() && is_quote(text.front())) {
      const std::size_t close = text.find(text.front(), 1);
      if (close == npos) return fail(Fault::Invalid, "the header's name has no closing quote");
      return unquoted(take(text, close + 1));
    }
    std::size_t end = 0;
    while (end < text.size() && !json::is_blank(text[end]) && !starts_operator(text, end)) ++end;
    if (end == 0) return fail(Fault::Invalid, "name the header, right after the colon");
    const std::string_view name = take(text, end);
    if (name.contains("&&") || name.contains("||"))
      return fail(Fault::Invalid, "give each header an operator, or put quotes around the name");
    return name;
  }

  Result<Condition> take_target(std::string_view& text) const {
    if (text.starts_with('$')) return Condition{.selector = SLUICE_TRY(take_path(text))};

    const std::string_view word = take(text, text.find_first_of(": \t\r\n=!<>"));
    const bool has_selector = json::take(text, ':');
    if (word == "header") {
      if (!has_selector) return fail(Fault::Invalid, "name the header, as in header:trace-id");
      return Condition{.scope = Scope::Header, .selector = SLUICE_TRY(take_header_name(text))};
    }
    if (word != "value" && word != "key") {
      return fail(
          Fault::Invalid,
          "start with value, key, value:PATH, key:PATH, header:NAME or a path such as $.a; {}",
          hint_for_target(word));
    }
    Condition condition{.scope = word == "key" ? Scope::Key : Scope::Value};
    if (has_selector) condition.selector = SLUICE_TRY(take_path(text));
    return condition;
  }

  /// A mistyped run of symbols is refused whole. Read as `=` and a value, `=>3` would match nothing
  /// in silence.
  Result<const Operator*> take_operator(std::string_view& text) const {
    text = trim(text);
    const std::string_view name = take(text, first_token(text).size());
    if (const Operator* const op = find_(name)) return op;
    if (name == "=~") {
      return fail(Fault::Invalid, "the =~ operator is not supported; use matches for a pattern");
    }
    return fail(Fault::Invalid, "after the target comes one of the operators {}",
                operator_names([](const Operator&) { return true; }, "or"));
  }

  /// Whether another condition seems to start within `value`, as in `1, $.b = 2`.
  bool holds_a_condition(std::string_view value) const {
    // A target and its operator are short, and the limit keeps the search linear.
    constexpr std::size_t longest = 256;
    constexpr std::array starts{"$.", "$[", "key", "value", "header:"};
    for (std::size_t at = 1; at < value.size(); ++at) {
      std::string_view rest = value.substr(at, longest);
      if (std::string_view(" \t\r\n&|,;(").contains(value[at - 1]) &&
          std::ranges::any_of(starts, [&](const char* start) { return rest.starts_with(start); }) &&
          take_target_and_operator(rest)) {
        return true;
      }
    }
    return false;
  }

  /// Takes an operand, and leaves `text` empty or at a joiner.
  Result<std::string> take_value(const Operator& op, std::string_view& text) const {
    if (auto quoted = take_quoted_value(text)) return *std::move(quoted);
    const std::string_view value = trim(take(text, end_of_bare_value(text)));
    if (value.empty())
      return fail(Fault::Invalid, "enter something to compare against, or \"\" for empty text");
    if (holds_a_condition(value)) {
      return fail(Fault::Invalid,
                  "the value seems to hold another condition: join conditions with and, or put "
                  "quotes around the value");
    }
    if ((value.starts_with("“") && value.ends_with("”")) ||
        (value.starts_with("‘") && value.ends_with("’"))) {
      return fail(Fault::Invalid,
                  "the value has curly quotes: type straight ones in their place, or around them");
    }
    if (check_bare_ != nullptr) SLUICE_TRY(check_bare_(op, value));
    return std::string(unquoted(value));
  }

  Result<Condition> take_condition(std::string_view& text) const {
    Condition condition = SLUICE_TRY(take_target_and_operator(text));
    if (condition.op->takes_operand) {
      condition.operand = SLUICE_TRY(take_value(*condition.op, text));
    } else if (!text.empty() && joiner_at(text).empty()) {
      return fail(Fault::Invalid, "{} compare nothing",
                  operator_names([](const Operator& op) { return !op.takes_operand; }, "and"));
    }
    return condition;
  }

  FindOperator find_;
  CheckBare check_bare_;
};

/// Only the operators that a saved search could hold before conditions could be joined.
const Operator* find_original_operator(std::string_view spelling) {
  constexpr std::array<std::string_view, 11> original{"=",  "==", "!=", "contains", "matches", ">",
                                                      ">=", "<",  "<=", "exists",   "missing"};
  return std::ranges::contains(original, spelling) ? find_operator(spelling) : nullptr;
}

}  // namespace

Result<std::vector<Condition>> parse_conditions(std::string_view text) {
  return ConditionParser(find_operator, refuse_habits).parse(text);
}

Result<Condition> parse_target(std::string_view text) {
  return ConditionParser(find_operator).parse_target(text);
}

std::string as_one_condition(std::string_view text) {
  const ConditionParser parser(find_original_operator);
  std::string_view value = text;
  const auto start = parser.take_target_and_operator(value);
  if (!start || !start->op->takes_operand || value.empty()) return std::string(text);
  const auto parsed = parser.parse(text);
  if (parsed && parsed->size() == 1 && parsed->front().operand == unquoted(value))
    return std::string(text);
  std::string spelled(text.begin(), value.begin());
  spelled += '"';
  for (const char c : unquoted(value)) spelled.append(c == '"' ? 2 : 1, c);
  return spelled + '"';
}

}  // namespace sluice::filter
