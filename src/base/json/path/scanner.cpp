#include "base/json/path/scanner.h"

#include <algorithm>

#include "base/core/ascii.h"
#include "base/core/strings.h"
#include "base/json/grammar.h"
#include "base/text/utf8.h"

namespace sluice::json::path {
namespace {

constexpr std::string_view examples =
    "a path looks like $.orderId, $.items[0].sku or $[?(@.status=='FAILED')]";

/// The RFC's characters, and those of names such as `trace-id`, `@type`, `$ref` and `dc:title`.
bool is_name_byte(char c) {
  return is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80 ||
         std::string_view("_-@$:#/").contains(c);
}

}  // namespace

std::unexpected<Error> refuse_path(std::string_view reason) {
  return fail(Fault::Invalid, "the JSONPath will not compile: {}; {}", reason, examples);
}

std::unexpected<Error> Scanner::refuse(std::string_view reason) const {
  const std::size_t before = text::count_code_points(text_.substr(0, text_.size() - rest_.size()));
  return fail(Fault::Invalid, "the JSONPath will not compile at position {}: {}; {}", before + 1,
              reason, examples);
}

template <typename Test>
std::string_view Scanner::take_while(Test test) {
  const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, test));
  rest_.remove_prefix(taken.size());
  return taken;
}

void Scanner::skip_blanks() { take_while(is_blank); }
std::string_view Scanner::take_word() { return take_while(is_letter); }
std::string_view Scanner::take_name() { return take_while(is_name_byte); }

bool Scanner::take(std::string_view symbol) {
  if (!rest_.starts_with(symbol)) return false;
  rest_.remove_prefix(symbol.size());
  return true;
}

bool Scanner::take_spaced(std::string_view symbol) {
  Scanner ahead = *this;
  ahead.skip_blanks();
  if (!ahead.take(symbol)) return false;
  ahead.skip_blanks();
  *this = ahead;
  return true;
}

Result<> Scanner::expect(std::string_view symbol) {
  skip_blanks();
  if (!take(symbol)) return refuse(formatted("expected '{}'", symbol));
  return {};
}

Result<std::string> Scanner::take_string() {
  const Scanner start = *this;
  const char quote = peek();
  rest_.remove_prefix(1);
  std::string value;
  while (!json::take(rest_, quote)) {
    const Scanner here = *this;
    if (rest_.empty()) return start.refuse("a quoted string is not closed");
    if (static_cast<unsigned char>(peek()) < ' ') {
      return refuse("a control character in a string has to be escaped");
    }
    if (!take("\\") || peek() == quote) {
      value += peek();
      rest_.remove_prefix(1);
      continue;
    }
    const auto character = at_string() ? std::nullopt : take_escape(rest_);
    if (!character || is_surrogate(*character)) {
      return here.refuse("the escape is not valid (a backslash itself is written twice)");
    }
    text::append_utf8(value, *character);
  }
  return value;
}

Result<std::string_view> Scanner::take_number() {
  const Scanner start = *this;
  if (!json::take_number(rest_) || is_digit(peek())) return start.refuse("the number is not valid");
  return std::string_view(start.rest_.begin(), rest_.begin());
}

Result<std::optional<std::int64_t>> Scanner::take_integer() {
  constexpr std::int64_t largest = (std::int64_t{1} << 53U) - 1;
  if (peek() != '-' && !is_digit(peek())) return std::nullopt;
  const Scanner start = *this;
  const std::string_view digits = SLUICE_TRY(take_number());
  const auto value = parse_integer<std::int64_t>(digits);
  if (!value || *value > largest || *value < -largest || digits == "-0") {
    return start.refuse("an index has to be an integer of at most 53 bits");
  }
  return value;
}

}  // namespace sluice::json::path
