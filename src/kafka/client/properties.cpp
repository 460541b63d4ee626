#include "kafka/client/properties.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/core/strings.h"
#include "base/core/text_file.h"

namespace sluice::client {
namespace {

enum class Dialect { Java, Librdkafka };

/// One property, with its escapes still in `value`.
struct Entry {
  std::string name;
  std::string value;
  std::size_t line = 0;
  /// The property has no `=`, or goes on over more lines.
  bool java_syntax = false;
  bool escaped = false;
};

bool only_librdkafka_knows(std::string_view name) {
  return !is_java_property(name) && !is_registry_property(name) && is_librdkafka_property(name);
}

bool only_java_knows(std::string_view name) {
  return is_java_property(name) && !is_librdkafka_property(name);
}

/// Only a secret can hold a backslash as itself. In any other value, it is Java's.
bool has_escapes(std::string_view name, Dialect dialect) {
  const bool secret = name.ends_with("password") || name.ends_with("secret") ||
                      name.ends_with("passphrase") || name.ends_with("user.info");
  if (only_librdkafka_knows(name)) return false;
  return !secret || only_java_knows(name) || dialect == Dialect::Java;
}

/// Takes the backslash off a line that goes on in the next. Blanks after it are forgiven.
bool take_continuation(std::string& text) {
  const std::size_t backslashes = text.size() - (text.find_last_not_of('\\') + 1);
  if (backslashes % 2 == 0) return false;
  text.pop_back();
  return true;
}

std::vector<Entry> split_entries(std::string_view text, Dialect dialect) {
  const auto lines = split(text, '\n');
  std::vector<Entry> entries;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = trim(lines[at]);
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    const std::string_view name = line.substr(0, line.find_first_of("=: \t\f"));
    std::string_view rest = trim(line.substr(name.size()));
    Entry entry{.name = std::string(name),
                .line = at + 1,
                .java_syntax = !rest.starts_with('=') && is_java_property(name),
                .escaped = has_escapes(name, dialect)};
    if (rest.starts_with('=') || rest.starts_with(':')) rest.remove_prefix(1);
    entry.value = trim(rest);
    while ((entry.escaped || name.ends_with(".pem")) && take_continuation(entry.value)) {
      entry.java_syntax = true;
      if (++at < lines.size()) entry.value += trim(lines[at]);
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

Dialect dialect_of(std::string_view text) {
  const auto entries = split_entries(text, Dialect::Librdkafka);
  if (std::ranges::any_of(entries, only_librdkafka_knows, &Entry::name)) return Dialect::Librdkafka;
  const bool java = std::ranges::any_of(entries, [](const Entry& entry) {
    return entry.java_syntax || only_java_knows(entry.name) ||
           (entry.escaped && entry.value.contains("\\:"));
  });
  return java ? Dialect::Java : Dialect::Librdkafka;
}

Result<std::string> unescape(std::string_view text) {
  constexpr std::string_view letters = "tnrf";
  constexpr std::string_view controls = "\t\n\r\f";
  std::string out;
  while (!text.empty()) {
    std::string units;
    for (; text.starts_with("\\u"); text.remove_prefix(6)) {
      const std::string digits(text.substr(2, 4));
      const char* const end = digits.data() + digits.size();
      std::uint16_t unit = 0;
      if (digits.size() < 4 || std::from_chars(digits.data(), end, unit, 16).ptr != end) {
        return fail(Fault::Invalid, "\\u needs four hex digits; write a backslash as \\\\");
      }
      append_big_endian(units, unit);
    }
    if (Bytes rest = units;
        !rest.empty() && !SLUICE_TRY(TextDecoder::open("UTF-16BE")).convert(rest, out, true)) {
      return fail(Fault::Invalid, "a \\u escape is half of a surrogate pair");
    }
    if (text.empty()) break;
    const bool escape = text.size() > 1 && text.front() == '\\';
    if (escape) text.remove_prefix(1);
    out += escape && letters.contains(text.front()) ? controls[letters.find(text.front())]
                                                    : text.front();
    text.remove_prefix(1);
  }
  return out;
}

}  // namespace

Result<std::vector<Property>> parse_properties(std::string_view text, const std::string& path) {
  if (text.contains('\0')) return fail(Fault::Invalid, "{} is not a text file", path);
  const Dialect dialect = dialect_of(text);
  const std::string directory = std::filesystem::path(path).parent_path();
  std::vector<Property> properties;
  for (Entry& entry : split_entries(text, dialect)) {
    const std::string origin = formatted("{}, line {}", path, entry.line);
    if (dialect == Dialect::Java && !is_known_property(entry.name) &&
        !resembles_property(entry.name)) {
      continue;
    }
    const auto value = entry.escaped ? unescape(entry.value) : entry.value;
    if (!value) return fail(value.error().within(origin));
    // Both clients drop the blanks around a value.
    properties.push_back({std::move(entry.name), std::string(trim(*value)), origin, directory});
  }
  return properties;
}

Result<std::vector<Property>> read_properties_file(const std::string& path) {
  const std::string text = SLUICE_TRY(read_text_file(path));
  return parse_properties(text, path);
}

}  // namespace sluice::client
