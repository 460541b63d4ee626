#include "engine/script/reads.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/core/strings.h"

namespace sluice::script {
namespace {

using Text = std::string_view;

constexpr Text spaces = " \t\n\r\v\f";

bool is_name_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '$';
}

/// A character beyond ASCII may be a letter, a space or a line break to JavaScript.
bool starts_beyond_ascii(Text text) { return !text.empty() && (text.front() & 0x80) != 0; }

Text skip(Text text, Text these = spaces) {
  return text.substr(std::min(text.find_first_not_of(these), text.size()));
}

bool take(Text& text, Text start) {
  if (!text.starts_with(start)) return false;
  text = skip(text.substr(start.size()));
  return true;
}

/// Where `word` stands with no ASCII letter or digit against it.
std::vector<std::size_t> places_of(Text word, Text body) {
  std::vector<std::size_t> places;
  for (auto at = body.find(word); at != Text::npos; at = body.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_name_byte(body[at - 1])) &&
        (end == body.size() || !is_name_byte(body[end])))
      places.push_back(at);
  }
  return places;
}

bool mentions(Text word, Text body) { return !places_of(word, body).empty(); }

/// Takes `.name`, `?.name` or `["name"]` off the front of `rest`, if one is certainly there.
std::optional<Text> take_member(Text& rest) {
  Text at = skip(rest);
  const bool optional = take(at, "?.");
  Text name;
  if (take(at, "[")) {
    if (!at.starts_with('"') && !at.starts_with('\'')) return std::nullopt;
    const std::size_t end = at.find(at.front(), 1);
    if (end == Text::npos) return std::nullopt;
    name = at.substr(1, end - 1);
    at = skip(at.substr(end + 1));
    if (name.contains('\\') || !at.starts_with(']')) return std::nullopt;
    at.remove_prefix(1);
  } else {
    if (!optional && !take(at, ".")) return std::nullopt;
    name = Text(at.begin(), std::ranges::find_if_not(at, is_name_byte));
    at.remove_prefix(name.size());
    if (name.empty() || std::isdigit(name.front()) != 0 || starts_beyond_ascii(at))
      return std::nullopt;
  }
  rest = at;
  return name;
}

/// Whether what stands before `rest` may be called, and so be handed its object as `this`. A call
/// can follow closing parentheses, or hide behind a comment.
bool may_be_called(Text rest) {
  rest = skip(rest, " \t\n\r\v\f)");
  take(rest, "?.");
  const auto starts = [&](Text start) { return rest.starts_with(start); };
  return starts_beyond_ascii(rest) ||
         std::ranges::any_of(std::array<Text, 6>{"(", "`", "//", "/*", "<!--", "-->"}, starts);
}

/// Whether the text between `before` and `rest` is the left of an `&&`, and so is only tested.
/// Only the same line is looked at, since an earlier one may be a comment.
bool is_only_tested(Text before, Text rest) {
  before = before.substr(0, before.find_last_not_of(" \t") + 1);
  const auto ends = [&](Text end) { return before.ends_with(end); };
  return skip(rest).starts_with("&&") &&
         std::ranges::any_of(std::array<Text, 4>{"return", "(", "&&", "||"}, ends);
}

ValueReads& member_of(ValueReads& need, Text name) {
  const auto known = std::ranges::find(need.members, name, &ValueReads::name);
  if (known != need.members.end()) return *known;
  return need.members.emplace_back(ValueReads{.name = std::string(name)});
}

FieldReads reads_of_field(const std::string& name, Text body) {
  FieldReads reads{.text = mentions(name + "Text", body)};
  for (const std::size_t at : places_of(name, body)) {
    reads.parsed = true;
    Text rest = body.substr(at + name.size());
    ValueReads* owner = &reads.need;
    ValueReads* need = owner;
    // What is deeper than this is simply needed whole, which bounds the tree.
    constexpr int deepest = 32;
    for (int depth = 0; depth < deepest; ++depth) {
      const std::optional<Text> member = take_member(rest);
      if (!member) break;
      owner = need;
      need = &member_of(*owner, *member);
    }
    if (may_be_called(rest)) owner->whole = true;
    if (!is_only_tested(body.substr(0, at), rest)) need->whole = true;
  }
  // A deleted member uncovers an inherited one.
  if (mentions("delete", body)) reads.need.whole = true;
  return reads;
}

}  // namespace

RecordReads reads_of(std::string_view body) {
  // Each of these can reach an argument without its name.
  if (mentions("arguments", body) || mentions("eval", body) || body.contains("\\u")) {
    const FieldReads all{.parsed = true, .text = true, .need = {.whole = true}};
    return {.key = all, .value = all, .headers = true};
  }
  return {.key = reads_of_field("key", body),
          .value = reads_of_field("value", body),
          .headers = mentions("headers", body)};
}

std::string without_bare_returns(std::string body) {
  constexpr Text word = "return";
  for (const std::size_t at : places_of(word, body)) {
    Text rest = skip(Text(body).substr(at + word.size()), " \t");
    // A comment with a line break in it ends the statement as the break does.
    while (rest.starts_with("/*") && rest.substr(2).contains("*/")) {
      const std::size_t end = rest.find("*/", 2);
      rest = rest.substr(0, end).contains('\n') ? "" : skip(rest.substr(end + 2), " \t");
    }
    if (rest.empty() || Text(";}\r\n").contains(rest.front()) || rest.starts_with("//"))
      body.replace(at, word.size(), "void 0");
  }
  return body;
}

std::optional<std::size_t> stranded_return(std::string_view body) {
  const auto indent = [](Text line) { return line.find_first_not_of(" \t"); };
  const std::vector<Text> lines = split(body, '\n');
  for (std::size_t number = 1; number < lines.size(); ++number) {
    const Text line = trim(lines[number - 1]);
    // Anything else may be a comment that ends with the word.
    const bool is_bare = line == "return" || (line.starts_with("if") && line.ends_with(") return"));
    if (is_bare && !trim(lines[number]).empty() &&
        indent(lines[number]) > indent(lines[number - 1]))
      return number;
  }
  return std::nullopt;
}

}  // namespace sluice::script
