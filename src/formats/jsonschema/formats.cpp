#include "formats/jsonschema/formats.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "base/core/ascii.h"
#include "base/core/strings.h"
#include "base/core/uuid.h"
#include "base/json/grammar.h"
#include "base/text/utf8.h"
#include "formats/jsonschema/pattern.h"
#include "formats/jsonschema/uri.h"

namespace sluice::jsonschema {
namespace {

using json::take;
using json::take_digits;
using Text = std::string_view;
constexpr std::size_t npos = Text::npos;

/// Whether a format also takes characters beyond ASCII.
enum class Script { Ascii, Any };

bool is_hex(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
bool is_wide(char c) { return static_cast<unsigned char>(c) >= 0x80; }

/// Whether `text` has only letters, digits and `others`. If `others` starts with `%`, each `%` in
/// `text` has to begin a percent escape.
bool made_of(Text text, Text others, Script script = Script::Ascii) {
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (is_letter(c) || is_digit(c) || (is_wide(c) && script == Script::Any)) continue;
    if (!others.contains(c) || (c == '%' && others.front() == '%' && !percent_escape(text))) {
      return false;
    }
  }
  return true;
}

template <typename Test>
bool every_piece(Text text, char separator, const Test& test) {
  for (std::size_t end = 0; (end = text.find(separator)) != npos; text.remove_prefix(end + 1)) {
    if (!test(text.substr(0, end))) return false;
  }
  return test(text);
}

/// Removes a number of exactly `size` digits that is at most `most`.
bool take_field(Text& text, std::size_t size, int most, int& value) {
  const Text digits = take_digits(text);
  value = parse_integer<int>(digits).value_or(0);
  return digits.size() == size && value <= most;
}

bool is_date(Text text) {
  int year = 0;
  int month = 0;
  int day = 0;
  return take_field(text, 4, 9999, year) && take(text, '-') && take_field(text, 2, 12, month) &&
         take(text, '-') && take_field(text, 2, 31, day) && text.empty() &&
         (std::chrono::year(year) / month / day).ok();
}

bool take_clock(Text& text, int& minutes) {
  int hours = 0;
  if (!take_field(text, 2, 23, hours) || !take(text, ':') || !take_field(text, 2, 59, minutes)) {
    return false;
  }
  minutes += 60 * hours;
  return true;
}

bool is_time(Text text) {
  constexpr int day = 24 * 60;
  int minutes = 0;
  int seconds = 0;
  if (!take_clock(text, minutes) || !take(text, ':') || !take_field(text, 2, 60, seconds) ||
      (take(text, '.') && take_digits(text).empty())) {
    return false;
  }
  int offset = 0;
  if (!take(text, 'Z') && !take(text, 'z')) {
    const bool behind = take(text, '-');
    if ((!behind && !take(text, '+')) || !take_clock(text, offset)) return false;
    if (behind) offset = -offset;
  }
  // A leap second ends a day of UTC.
  return text.empty() && (seconds < 60 || (minutes - offset + day) % day == day - 1);
}

bool is_date_time(Text text) {
  const std::size_t at = text.find_first_of("Tt");
  return at != npos && is_date(text.substr(0, at)) && is_time(text.substr(at + 1));
}

/// Whether `text` is one or more counts, such as "1Y2M", whose units are neighbours in `units`.
bool is_counts(Text text, Text units) {
  for (bool first = true; first || !text.empty(); first = false) {
    if (take_digits(text).empty() || text.empty()) return false;
    const std::size_t at = units.find(text.front());
    if (at == npos || (at > 0 && !first)) return false;
    units.remove_prefix(at + 1);
    text.remove_prefix(1);
  }
  return true;
}

bool is_duration(Text text) {
  if (!take(text, 'P')) return false;
  const std::size_t at = text.find('T');
  if (at == npos) return is_counts(text, "YMD") || is_counts(text, "W");
  return (at == 0 || is_counts(text.substr(0, at), "YMD")) && is_counts(text.substr(at + 1), "HMS");
}

template <int Family>
bool is_address(Text text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.contains('\0')) return false;
  std::ranges::copy(text, terminated.begin());
  in6_addr address{};
  return inet_pton(Family, terminated.data(), &address) == 1;
}

template <Script Letters>
bool is_hostname(Text text) {
  return text::count_code_points(text) <= 253 && every_piece(text, '.', [](Text label) {
           return !label.empty() && text::count_code_points(label) <= 63 &&
                  made_of(label, "-", Letters) && label.front() != '-' && label.back() != '-';
         });
}

bool take_brackets(Text& text, char open, char close) {
  if (text.size() < 2 || text.front() != open || text.back() != close) return false;
  text = text.substr(1, text.size() - 2);
  return true;
}

bool is_mailbox_name(Text text, Script script) {
  if (!take_brackets(text, '"', '"')) {
    return every_piece(text, '.', [&](Text atom) {
      return !atom.empty() && made_of(atom, "!#$%&'*+-/=?^_`{|}~", script);
    });
  }
  for (; !text.empty(); text.remove_prefix(1)) {
    if (take(text, '\\') ? text.empty() : text.front() == '"') return false;
    const char c = text.front();
    if (is_wide(c) ? script == Script::Ascii : (c < ' ' || c > '~')) return false;
  }
  return true;
}

template <Script Letters>
bool is_email(Text text) {
  const std::size_t at = text.rfind('@');
  if (at == npos || !is_mailbox_name(text.substr(0, at), Letters)) return false;
  Text host = text.substr(at + 1);
  if (!take_brackets(host, '[', ']')) return is_hostname<Letters>(host);
  return host.starts_with("IPv6:") ? is_address<AF_INET6>(host.substr(5))
                                   : is_address<AF_INET>(host);
}

bool is_authority(Text text, Script script) {
  constexpr Text user_marks = "%-._~!$&'()*+,;=:";
  if (const std::size_t at = text.find('@'); at != npos) {
    if (!made_of(text.substr(0, at), user_marks, script)) return false;
    text.remove_prefix(at + 1);
  }
  if (const std::size_t at = text.find_last_not_of("0123456789"); at != npos && text[at] == ':') {
    text = text.substr(0, at);
  }
  if (!take_brackets(text, '[', ']')) {
    return !text.contains(':') && made_of(text, user_marks, script);
  }
  if (!take(text, 'v') && !take(text, 'V')) return is_address<AF_INET6>(text);
  const std::size_t dot = text.find('.');
  return dot != npos && dot > 0 && dot + 1 < text.size() &&
         std::ranges::all_of(text.substr(0, dot), is_hex) && made_of(text, user_marks.substr(1));
}

template <Script Letters>
bool is_uri_reference(Text text) {
  const UriParts uri(text);
  if (uri.scheme &&
      (uri.scheme->empty() || !is_letter(uri.scheme->front()) || !made_of(*uri.scheme, "+-."))) {
    return false;
  }
  const auto fits = [](Text part) { return made_of(part, "%-._~!$&'()*+,;=:@/?", Letters); };
  return is_authority(uri.authority.value_or(""), Letters) && fits(uri.path) &&
         fits(uri.query.value_or("")) && fits(uri.fragment.value_or(""));
}

template <Script Letters>
bool is_uri(Text text) {
  return UriParts(text).scheme && is_uri_reference<Letters>(text);
}

bool is_template_variable(Text text) {
  if (const std::size_t colon = text.find(':'); colon != npos) {
    Text length = text.substr(colon + 1);
    int value = 0;
    if (length.empty() || length.front() == '0' ||
        !take_field(length, length.size(), 9999, value) || value == 0) {
      return false;
    }
    text = text.substr(0, colon);
  } else if (text.ends_with('*')) {
    text.remove_suffix(1);
  }
  return every_piece(text, '.', [](Text name) { return !name.empty() && made_of(name, "%_"); });
}

bool is_uri_template(Text text) {
  while (true) {
    const std::size_t open = text.find('{');
    if (!made_of(text.substr(0, open), "%!#$&'()*+,-./:;=?@[]_~", Script::Any)) return false;
    if (open == npos) return true;
    const std::size_t close = text.find('}', open);
    if (close == npos) return false;
    const std::size_t start = open + (Text("+#./;?&").contains(text[open + 1]) ? 2 : 1);
    if (!every_piece(text.substr(start, close - start), ',', is_template_variable)) return false;
    text.remove_prefix(close + 1);
  }
}

bool is_json_pointer(Text text) {
  if (!text.empty() && text.front() != '/') return false;
  for (std::size_t at = 0; (at = text.find('~')) != npos;) {
    text.remove_prefix(at + 1);
    if (!take(text, '0') && !take(text, '1')) return false;
  }
  return true;
}

bool is_relative_json_pointer(Text text) {
  return (take(text, '0') || !take_digits(text).empty()) && (text == "#" || is_json_pointer(text));
}

bool is_uuid(Text text) { return parse_uuid(text).has_value(); }

bool is_regex(Text text) { return compile_pattern(text).has_value(); }

constexpr Text idna = "IDNA's rules for characters beyond ASCII";

constexpr StringFormat formats[] = {
    {"date-time", is_date_time},
    {"date", is_date},
    {"time", is_time},
    {"duration", is_duration},
    {"email", is_email<Script::Ascii>},
    {"idn-email", is_email<Script::Any>, idna},
    {"hostname", is_hostname<Script::Ascii>},
    {"idn-hostname", is_hostname<Script::Any>, idna},
    {"ipv4", is_address<AF_INET>},
    {"ipv6", is_address<AF_INET6>},
    {"uri", is_uri<Script::Ascii>},
    {"uri-reference", is_uri_reference<Script::Ascii>},
    {"iri", is_uri<Script::Any>},
    {"iri-reference", is_uri_reference<Script::Any>},
    {"uri-template", is_uri_template},
    {"json-pointer", is_json_pointer},
    {"relative-json-pointer", is_relative_json_pointer},
    {"uuid", is_uuid},
    {.name = "regex", .fits = is_regex, .cost = 150},
};

}  // namespace

const StringFormat* find_format(std::string_view name) {
  const StringFormat* const found = std::ranges::find(formats, name, &StringFormat::name);
  return found == std::end(formats) ? nullptr : found;
}

}  // namespace sluice::jsonschema
