#include "formats/jsonschema/pattern.h"

#include <cctype>
#include <cstdint>
#include <string>
#include <utility>

#include "base/json/grammar.h"

namespace sluice::jsonschema {
namespace {

using json::take;

// What `\s` and `\S` stand for inside a class. ECMA-262's white space goes beyond ASCII, unlike its
// digits and words.
constexpr std::string_view spaces = R"(\t-\r\p{Z}\x{feff})";
constexpr std::string_view not_spaces =
    R"(\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e})"
    R"(\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff})";

/// PCRE2 knows Unicode's general categories only by their short names.
constexpr std::string_view categories =
    " Letter=L Cased_Letter=L& LC=L& Uppercase_Letter=Lu Lowercase_Letter=Ll Titlecase_Letter=Lt"
    " Modifier_Letter=Lm Other_Letter=Lo Mark=M Combining_Mark=M Nonspacing_Mark=Mn"
    " Spacing_Mark=Mc Enclosing_Mark=Me Number=N Decimal_Number=Nd digit=Nd Letter_Number=Nl"
    " Other_Number=No Punctuation=P punct=P Connector_Punctuation=Pc Dash_Punctuation=Pd"
    " Open_Punctuation=Ps Close_Punctuation=Pe Initial_Punctuation=Pi Final_Punctuation=Pf"
    " Other_Punctuation=Po Symbol=S Math_Symbol=Sm Currency_Symbol=Sc Modifier_Symbol=Sk"
    " Other_Symbol=So Separator=Z Space_Separator=Zs Line_Separator=Zl Paragraph_Separator=Zp"
    " Other=C Control=Cc cntrl=Cc Format=Cf Surrogate=Cs Private_Use=Co Unassigned=Cn ";

std::string_view property_name(std::string_view name) {
  if (name.starts_with("gc=") || name.starts_with("General_Category=")) {
    name.remove_prefix(name.find('=') + 1);
  }
  const std::size_t at = categories.find(formatted(" {}=", name));
  if (at == std::string_view::npos) return name;
  const std::string_view rest = categories.substr(at + name.size() + 2);
  return rest.substr(0, rest.find(' '));
}

bool starts_with_set(std::string_view text) {
  return text.size() > 1 && text[0] == '\\' && std::string_view("dDwWsSpP").contains(text[1]);
}

/// Whether the text after a `{` is the rest of a quantifier.
bool continues_quantifier(std::string_view text) {
  if (json::take_digits(text).empty()) return false;
  if (take(text, ',')) json::take_digits(text);
  return take(text, '}');
}

/// Whether the text after a `(` opens a group that means the same in ECMA-262 and PCRE2. Java's
/// `(?i)` is taken too, because schemas in registries have it.
bool continues_group(std::string_view text) {
  if (!take(text, '?')) return !text.starts_with('*');
  if (text.starts_with("i)") || text.starts_with("i:") || text.starts_with("-i:")) return true;
  return !text.empty() && std::string_view(":=!<").contains(text.front());
}

class Translator {
 public:
  explicit Translator(std::string_view pattern) : rest_(pattern) {}

  Result<std::string> translate() {
    while (!rest_.empty()) {
      const char c = next();
      if (c == '\\') {
        SLUICE_TRY(escape(false));
      } else if (c == '[') {
        SLUICE_TRY(character_class());
      } else if (c == '.') {
        out_ += R"([^\n\r\x{2028}\x{2029}])";
      } else if (c == '$') {
        out_ += "\\z";
      } else if (c == '{' && !continues_quantifier(rest_)) {
        out_ += "\\{";
      } else if (c == '(' && !continues_group(rest_)) {
        return fail(Fault::Invalid, "the regular expression has a group that ECMA-262 lacks");
      } else {
        out_ += c;
      }
    }
    return std::move(out_);
  }

 private:
  char next() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  Result<> character_class() {
    const bool negated = take(rest_, '^');
    if (take(rest_, ']')) {
      out_ += negated ? R"([\s\S])" : R"([^\s\S])";
      return {};
    }
    out_ += negated ? "[^" : "[";
    for (bool after_set = false; !take(rest_, ']');) {
      if (rest_.empty()) return fail(Fault::Invalid, "the regular expression lacks a ]");
      const bool is_set = starts_with_set(rest_);
      const char c = next();
      if (c == '\\') {
        SLUICE_TRY(escape(true));
      } else {
        // A hyphen beside a set, as in `[\w-.]`, makes no range, and there are no POSIX classes.
        const bool lone_hyphen = c == '-' && (after_set || starts_with_set(rest_));
        if (lone_hyphen || std::string_view("[:.=").contains(c)) out_ += '\\';
        out_ += c;
      }
      after_set = is_set;
    }
    out_ += ']';
    return {};
  }

  Result<> escape(bool in_class) {
    if (rest_.empty()) return fail(Fault::Invalid, "the regular expression ends in a backslash");
    if (rest_.starts_with('u') && !rest_.starts_with("u{")) {
      const auto character = json::take_escape(rest_);
      if (!character) return fail(Fault::Invalid, "the regular expression has a malformed \\u");
      out_ += formatted("\\x{{{:x}}}", static_cast<std::uint32_t>(*character));
      return {};
    }
    const char c = next();
    if (c == 's' || c == 'S') {
      out_ += in_class ? std::string(c == 's' ? spaces : not_spaces)
                       : formatted("[{}{}]", c == 's' ? "" : "^", spaces);
    } else if (c == 'v') {
      out_ += "\\x0b";
    } else if (std::string_view("pPux").contains(c) && rest_.starts_with('{')) {
      const std::size_t end = rest_.find('}');
      if (end == std::string_view::npos) {
        return fail(Fault::Invalid, "the regular expression lacks a }}");
      }
      out_ += formatted("\\{}{{{}}}", c == 'u' ? 'x' : c, property_name(rest_.substr(1, end - 1)));
      rest_.remove_prefix(end + 1);
    } else if (std::isalpha(static_cast<unsigned char>(c)) == 0 ||
               std::string_view("bBcdDfknpPrtwWxAzZ").contains(c)) {
      out_ += {'\\', c};
    } else {
      return fail(Fault::Invalid, "the regular expression has an escape that ECMA-262 lacks");
    }
    return {};
  }

  std::string_view rest_;
  std::string out_;
};

}  // namespace

Result<text::Regex> compile_pattern(std::string_view pattern) {
  constexpr text::RegexOptions options{.ignore_case = false};
  auto regex = text::Regex::compile(SLUICE_TRY(Translator(pattern).translate()), options);
  if (regex || regex.error().fault == Fault::Limit) return regex;
  // A position only helps when it counts the text as it was written.
  auto as_written = text::Regex::compile(pattern, options);
  return as_written ? std::move(regex) : std::move(as_written);
}

}  // namespace sluice::jsonschema
