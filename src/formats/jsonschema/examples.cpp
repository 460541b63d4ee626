#include "formats/jsonschema/examples.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/core/strings.h"
#include "base/json/write.h"

namespace sluice::jsonschema {
namespace {

constexpr std::size_t max_examples = 8;
constexpr std::size_t max_text = 1024;

/// Spells a text that a simple pattern finds: the first branch of each group, and the fewest
/// repeats.
class Speller {
 public:
  explicit Speller(std::string_view pattern) : rest_(pattern) {}

  std::string branches(int depth) {
    std::string first;
    bool is_first = true;
    while (!rest_.empty() && !take(")")) {
      if (take("|")) {
        is_first = false;
        continue;
      }
      const std::string piece = atom(depth);
      for (std::size_t left = std::min(repeats(), max_text); left > 0; --left) {
        if (is_first && first.size() < max_text) first += piece;
      }
    }
    return first;
  }

 private:
  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  std::string_view take_through(std::size_t last) {
    const std::string_view taken = rest_.substr(0, std::min(last, rest_.size()) + 1);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// A character that the class or escape `pattern` takes.
  static std::string member_of(std::string_view pattern) {
    const auto regex = text::Regex::compile(pattern, {.ignore_case = false});
    std::string tries = "aA0";
    for (char c = ' '; c <= '~'; ++c) tries += c;
    for (const char c : tries) {
      text::RegexBudget budget(1);
      if (regex && regex->matches({&c, 1}, budget).value_or(false)) return {c};
    }
    return "";
  }

  std::string atom(int depth) {
    constexpr int max_depth = 16;
    if (take("^") || take("$") || take("\\b")) return "";
    if (take(".")) return "a";
    if (take("(")) {
      const bool only_looks = take("?=") || take("?!") || take("?<=") || take("?<!");
      if (rest_.starts_with('?')) take_through(rest_.find_first_of(":>"));
      const std::string inside = depth < max_depth ? branches(depth + 1) : "";
      return only_looks ? "" : inside;
    }
    if (rest_.starts_with("\\p{")) return member_of(take_through(rest_.find('}')));
    if (rest_.starts_with('\\')) return member_of(take_through(1));
    if (!rest_.starts_with('[')) return std::string(take_through(0));
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != ']') end += rest_[end] == '\\' ? 2 : 1;
    return member_of(take_through(end));
  }

  std::size_t repeats() {
    std::size_t count = 1;
    if (take("*") || take("?")) {
      count = 0;
    } else if (take("{")) {
      const std::string_view range = take_through(rest_.find('}'));
      count = parse_integer<std::size_t>(range.substr(0, range.find_first_of(",}"))).value_or(0);
    } else if (!take("+")) {
      return count;
    }
    take("?");
    return count;
  }

  std::string_view rest_;
};

std::string_view example_of(const StringFormat& format) {
  constexpr std::string_view tries[] = {"",
                                        "2025-01-01T12:00:00Z",
                                        "2025-01-01",
                                        "12:00:00Z",
                                        "example.org",
                                        "P1D",
                                        "name@example.org",
                                        "192.0.2.1",
                                        "2001:db8::1",
                                        "https://example.org/",
                                        "00000000-0000-0000-0000-000000000000",
                                        "0"};
  // A date is a host's name too, and a poor example of one.
  if (format.name.ends_with("hostname")) return "example.org";
  const auto* const found = std::ranges::find_if(tries, format.fits);
  return found != std::end(tries) ? *found : "";
}

double to_double(std::string_view text) {
  double number = 0;
  std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return number;
}

bool fits(const NumberRules& rules, const std::string& text) {
  const double number = to_double(text);
  return (!rules.divisor || rules.divisor->divides(text)) &&
         std::ranges::all_of(rules.bounds, [&](const NumberRules::Bound& bound) {
           const double room = (to_double(bound.number) - number) * (bound.is_upper ? 1 : -1);
           return bound.exclusive ? room > 0 : room >= 0;
         });
}

}  // namespace

std::optional<std::vector<std::string>> listed_examples(const Schemas& schemas, Types types) {
  const auto first = std::ranges::find_if(
      schemas, [](const Subschema* each) { return each->choices.has_value(); });
  if (first == schemas.end()) return std::nullopt;
  std::vector<std::string> examples;
  ValueOrder order;
  for (const json::Node choice : *(*first)->choices) {
    const auto lists_it = [&](const Subschema* schema) {
      return !schema->choices || std::ranges::binary_search(*schema->choices, choice, order.less());
    };
    if ((type_of(choice) & types) == 0 || !std::ranges::all_of(schemas, lists_it)) continue;
    json::append_compact(examples.emplace_back(), choice);
    if (examples.size() == max_examples) break;
  }
  return examples;
}

std::vector<std::string> string_examples(const Schemas& schemas) {
  std::string text;
  std::size_t least = 0;
  for (const Subschema* schema : schemas) {
    const StringRules* const rules = schema->string.get();
    if (rules == nullptr) continue;
    if (rules->pattern) text = Speller(rules->pattern->source).branches(0);
    if (rules->format != nullptr && text.empty()) text = example_of(*rules->format);
    if (rules->length) least = std::max(least, std::min(rules->length->least, max_text));
  }
  const bool is_free = text.empty();
  if (text.size() < least) text.resize(least, is_free ? 'a' : text.back());
  std::vector<std::string> examples{quote(text)};
  text.resize(std::max<std::size_t>(text.size(), 1));
  while (is_free && examples.size() < max_examples) {
    text.back() = static_cast<char>('a' + examples.size());
    examples.push_back(quote(text));
  }
  return examples;
}

std::vector<std::string> number_examples(const Schemas& schemas, Types types) {
  double step = 1;
  std::vector<double> marks{0};
  for (const Subschema* schema : schemas) {
    if (!schema->number) continue;
    if (schema->number->divisor) step = to_double(schema->number->divisor->text());
    for (const auto& bound : schema->number->bounds) marks.push_back(to_double(bound.number));
  }
  std::vector<double> tries;
  for (const double mark : marks) {
    for (const int away : {0, 1, 2, 3, -1})
      tries.push_back((std::round(mark / step) + away) * step);
    tries.insert(tries.end(), {std::round(mark), mark, (mark + marks.back()) / 2});
  }
  std::vector<std::string> examples;
  for (const double number : tries) {
    const bool is_whole = number == std::round(number);
    const std::string text = is_whole ? formatted("{:.0f}", number) : formatted("{:.15g}", number);
    const auto takes_it = [&](const Subschema* each) {
      return !each->number || fits(*each->number, text);
    };
    if (std::isfinite(number) && (is_whole || (types & type::fraction) != 0) &&
        !std::ranges::contains(examples, text) && std::ranges::all_of(schemas, takes_it)) {
      examples.push_back(text);
    }
  }
  if (examples.empty()) examples.emplace_back("0");
  return examples;
}

}  // namespace sluice::jsonschema
