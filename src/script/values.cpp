#include "script/values.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string>

namespace sluice::script {
namespace {

using json::Kind;
using json::Node;

double number_of(std::string_view digits) {
  double number = 0;
  const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  // Past the range of a double, this gives an infinity or a zero, as JavaScript does.
  return read.ec == std::errc() ? number : std::strtod(std::string(digits).c_str(), nullptr);
}

/// The parser mends a lone surrogate, which a JavaScript string keeps.
bool may_escape_a_surrogate(std::string_view text) {
  return text.contains('\\') && (text.contains("\\ud") || text.contains("\\uD"));
}

/// The last, as in `JSON.parse`.
std::optional<Node> member_named(Node object, std::string_view name) {
  std::optional<Node> found;
  for (const Node member : object.children()) {
    if (member.name().text() == name) found = member;
  }
  return found;
}

}  // namespace

Result<JSValue> Values::parsed(const Subject::Field& field, const Need& need) {
  if (!field.text) return JS_NULL;
  const bool is_string = field.is_document && field.text->starts_with('"');
  if (!is_string && !json::starts_like_container(*field.text)) return text(field.text);
  const std::optional<Node> root = SLUICE_TRY(parser_.parse(*field.text));
  if (!root) return text(field.text);
  if (!may_escape_a_surrogate(*field.text)) return part(*root, need);

  const std::string source(is_string ? *field.text : root->text());
  const JSValue value = JS_ParseJSON(context_, source.c_str(), source.size(), "record");
  if (JS_IsException(value) != 0) return fail(Fault::Limit, "the JSON is too deep for a script");
  return value;
}

JSValue Values::text(std::optional<std::string_view> text) {
  return text ? JS_NewStringLen(context_, text->data(), text->size()) : JS_NULL;
}

JSValue Values::headers(Bytes headers) {
  const JSValue object = JS_NewObject(context_);
  while (!headers.empty()) {
    const std::string_view name = take_text(headers).value_or("");
    define(object, name, text(take_text(headers)));
  }
  return object;
}

JSValue Values::whole(Node node) {
  switch (node.kind()) {
    case Kind::Null:
      return JS_NULL;
    case Kind::Boolean:
      return node.text() == "true" ? JS_TRUE : JS_FALSE;
    case Kind::Number:
      return JS_NewFloat64(context_, number_of(node.text()));
    case Kind::String:
      return text(node.text());
    case Kind::Array: {
      const JSValue array = JS_NewArray(context_);
      std::uint32_t index = 0;
      for (const Node element : node.children()) {
        JS_DefinePropertyValueUint32(context_, array, index++, whole(element), JS_PROP_C_W_E);
      }
      return array;
    }
    case Kind::Object: {
      const JSValue object = JS_NewObject(context_);
      for (const Node member : node.children()) define(object, member.name().text(), whole(member));
      return object;
    }
  }
  std::unreachable();
}

JSValue Values::part(Node node, const Need& need) {
  if (need.whole || !node.is_container()) return whole(node);
  if (node.kind() == Kind::Array) {
    const auto is_length = [](const Need& member) { return member.name == "length"; };
    if (!std::ranges::all_of(need.members, is_length)) return whole(node);
    const JSValue array = JS_NewArray(context_);
    const auto length = static_cast<std::int64_t>(node.children().count());
    JS_SetPropertyStr(context_, array, "length", JS_NewInt64(context_, length));
    return array;
  }

  const auto is_there = [&](const Need& member) {
    return member_named(node, member.name).has_value();
  };
  if (!std::ranges::all_of(need.members, is_there)) return whole(node);
  const JSValue object = JS_NewObject(context_);
  for (const Need& member : need.members) {
    define(object, member.name, part(*member_named(node, member.name), member));
  }
  return object;
}

// Defining, unlike setting, makes `__proto__` a member like any other.
void Values::define(JSValue object, std::string_view name, JSValue value) {
  // The quick way compares bytes with names that the engine keeps as Latin-1.
  const bool ascii = std::ranges::none_of(name, [](char byte) { return (byte & 0x80) != 0; });
  const JSAtom atom = ascii ? JS_NewAtomLen(context_, name.data(), name.size())
                            : JS_ValueToAtom(context_, text(name));
  JS_DefinePropertyValue(context_, object, atom, value, JS_PROP_C_W_E);
}

}  // namespace sluice::script
