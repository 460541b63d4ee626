#include "base/text/regex_shape.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/core/strings.h"
#include "base/text/regex.h"
#include "base/text/utf8.h"

namespace sluice::text {
namespace {

using Kind = RegexItem::Kind;
constexpr std::size_t npos = std::string_view::npos;

bool is_one_of(char character, std::string_view set) { return set.contains(character); }

/// Quoting, comments, verbs, callouts, conditions, subroutines and the extended class syntax.
bool has_unknown_syntax(std::string_view pattern) {
  constexpr std::array marks{"\\Q", "\\E", "\\g", "(?#", "(*", "(?C", "(?(", "(?[", "[:<", "[:>"};
  return std::ranges::any_of(marks, [pattern](const char* mark) { return pattern.contains(mark); });
}

Kind kind_of_opening(std::string_view text) {
  if (text == "(") return Kind::Group;
  if (text == "(?=" || text == "(?!" || text == "(?<=" || text == "(?<!" || text == "(?>") {
    return Kind::Lookaround;
  }
  if (text.starts_with("(?P=")) return Kind::Reference;
  if ((text.starts_with("(?<") || text.starts_with("(?P<")) && text.ends_with('>')) {
    return Kind::Group;
  }
  // `x` is left out, because it makes white space and comments part of the items.
  if (text.starts_with("(?") && text.find_first_not_of("imsnU^-", 2) == text.size() - 1) {
    if (text.back() == ':') return Kind::Group;
    if (text.back() == ')') return Kind::Options;
  }
  return Kind::Unknown;
}

void read_escape(std::string_view text, RegexItem& item) {
  const char letter = text.size() > 1 ? text[1] : 'E';
  if (std::ispunct(static_cast<unsigned char>(letter)) != 0 || letter == ' ') {
    item.kind = Kind::Literal;
    item.atom_size = 2;
    return;
  }
  if (is_one_of(letter, "dDwWsShHvVnrtpP")) item.kind = Kind::Class;
  if (is_one_of(letter, "123456789gk")) item.kind = Kind::Reference;
  std::size_t rest = letter == 'c' ? 3 : 2;
  if (is_one_of(letter, "pPxogk") && text.substr(2).starts_with('{')) rest = text.find('}');
  item.atom_size = std::min(text.find_first_of("*+?{", rest), text.size());
  // These take any number of characters, as a quantifier does.
  if (letter == 'X' || item.kind == Kind::Reference) item.max = RegexItem::unbounded;
}

void read_atom(std::string_view text, RegexItem& item) {
  item.atom_size = decode_utf8(text).size;
  switch (text.front()) {
    case '(':
      item.kind = kind_of_opening(text);
      item.atom_size = std::min(text.find(')'), text.size() - 1) + 1;
      return;
    case '[':
      item.kind = Kind::Class;
      item.atom_size = text.rfind(']') + 1;
      return;
    case '\\':
      read_escape(text, item);
      return;
    case ')':
      item.kind = Kind::Close;
      return;
    case '|':
      item.kind = Kind::Bar;
      return;
    case '.':
      item.kind = Kind::Class;
      return;
    case '^':
    case '$':
      return;
    default:
      item.kind = Kind::Literal;
  }
}

void read_quantifier(std::string_view text, RegexItem& item) {
  const std::size_t start = text.find_first_of("*+?{");
  if (start == npos) return;
  text.remove_prefix(start);
  item.possessive = text.size() > 1 && text.ends_with('+');
  item.min = text.front() == '+' ? 1 : 0;
  std::size_t max = text.front() == '?' ? 1 : RegexItem::unbounded;
  if (text.front() == '{') {
    const auto counts = split(text.substr(1, text.find('}') - 1), ',');
    item.min = parse_integer<std::size_t>(trim(counts.front())).value_or(0);
    max = parse_integer<std::size_t>(trim(counts.back())).value_or(RegexItem::unbounded);
  }
  if (item.max != RegexItem::unbounded) item.max = max;
}

RegexItem read_item(std::string_view pattern, Span span) {
  RegexItem item{.span = span};
  const std::string_view text = pattern.substr(span.begin, span.end - span.begin);
  if (text.empty()) return item;
  read_atom(text, item);
  read_quantifier(text.substr(item.atom_size), item);
  return item;
}

bool is_one_character(const RegexItem& item) {
  return item.kind == Kind::Literal || item.kind == Kind::Class;
}

bool opens(const RegexItem& item) {
  return item.kind == Kind::Group || item.kind == Kind::Lookaround;
}

/// What has been learned inside one group, or the whole pattern.
struct Findings {
  bool plain = true;
  bool has_alternatives = false;
  std::vector<std::string> literals{""};  ///< The last one is still growing.
  std::vector<std::size_t> runs;

  void add_literal(std::string_view character, const RegexItem& item) {
    if (item.min > 0) literals.back() += character;
    // The last repeat is followed by the next item, as the first follows the one before.
    if (item.min != 1 || item.max != 1) literals.emplace_back(item.min > 0 ? character : "");
  }

  void add_digits(const RegexItem& item) {
    constexpr std::size_t most = 64;
    const std::string digits(std::min(item.min, most), any_digit);
    literals.back() += digits;
    if (digits.size() != item.max) literals.push_back(digits);
  }

  void add_group(const Findings& group, const RegexItem& close) {
    if (group.plain && !group.has_alternatives && close.min > 0) {
      literals.insert(literals.end(), group.literals.begin(), group.literals.end());
    }
    if (group.plain && close.max == 1 && !close.possessive) {
      runs.insert(runs.end(), group.runs.begin(), group.runs.end());
    }
  }
};

Findings survey(std::string_view pattern, std::span<const RegexItem> items) {
  std::vector<Findings> open(1);
  for (std::size_t index = 0; index < items.size(); ++index) {
    const RegexItem& item = items[index];
    if (is_one_character(item) && item.max == RegexItem::unbounded) {
      open.back().runs.push_back(index);
    }
    const std::string_view atom = pattern.substr(item.span.begin, item.atom_size);
    if (item.kind == Kind::Literal) {
      open.back().add_literal(atom.substr(atom.starts_with('\\') ? 1 : 0), item);
      continue;
    }
    if (atom == "\\d" || atom == "[0-9]") {
      open.back().add_digits(item);
      continue;
    }
    if (opens(item)) open.push_back({.plain = item.kind == Kind::Group});
    if (item.kind == Kind::Bar) open.back().has_alternatives = true;
    if (item.kind == Kind::Close) {
      if (open.size() == 1) return {};
      const Findings group = std::move(open.back());
      open.pop_back();
      open.back().add_group(group, item);
    }
    open.back().literals.emplace_back();
  }
  return open.size() == 1 ? std::move(open.back()) : Findings();
}

/// The index of the item that holds the quantifier of `items[first]`: itself, or its closing one.
std::size_t last_of(std::span<const RegexItem> items, std::size_t first) {
  std::size_t last = first;
  for (int depth = 0; last + 1 < items.size(); ++last) {
    if (opens(items[last])) ++depth;
    if (items[last].kind == Kind::Close) --depth;
    if (depth <= 0) break;
  }
  return last;
}

/// A search may start anywhere, so it can do without what is optional at the pattern's front.
std::string without_optional_front(std::string_view pattern, std::span<const RegexItem> items) {
  std::size_t first = 0;
  while (items[first].kind == Kind::Options) ++first;
  std::string shorter(pattern.substr(0, items[first].span.begin));
  std::size_t rest = shorter.size();
  while (is_one_character(items[first]) || items[first].kind == Kind::Group) {
    const std::size_t last = last_of(items, first);
    const RegexItem& item = items[last];
    if (item.possessive || item.min > 1 || last + 1 == items.size()) break;
    if (item.min == 1) {
      if (last != first) break;
      shorter += pattern.substr(rest, item.span.begin + item.atom_size - rest);
      rest = item.span.end;
      break;
    }
    shorter += pattern.substr(rest, items[first].span.begin - rest);
    rest = item.span.end;
    first = last + 1;
  }
  return shorter.append(pattern.substr(rest));
}

}  // namespace

RegexShape::RegexShape(std::string_view pattern, std::span<const Span> spans) {
  for (const Span span : spans) items.push_back(read_item(pattern, span));
  const auto has = [this](Kind kind) {
    return std::ranges::contains(items, kind, &RegexItem::kind);
  };
  if (items.empty() || has_unknown_syntax(pattern) || has(Kind::Unknown)) return;

  Findings findings = survey(pattern, items);
  if (findings.has_alternatives) findings.literals.clear();
  for (const std::string& text : findings.literals) {
    if (text.contains(any_digit)) stencils.push_back(text);
    for (const std::string_view piece : split(text, any_digit)) literals.emplace_back(piece);
  }
  std::erase(literals, "");

  // With a reference, what the rest of a pattern does depends on more than where it starts.
  if (has(Kind::Reference)) return;
  runs = std::move(findings.runs);
  if (std::string shorter = without_optional_front(pattern, items); shorter != pattern) {
    for_search = std::move(shorter);
  }
}

}  // namespace sluice::text
