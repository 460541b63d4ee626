#include "engine/script/values.h"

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

}  // namespace

JsValues::Blank JsValues::blank_for(const ValueReads& need) {
  if (need.whole) return {};
  Blank blank{JS_NewObject(context_)};
  for (const ValueReads& member : need.members) {
    blank.members.push_back(blank_for(member));
    blank.members.back().name = atom_of(member.name);
    define(blank.object, member.name, JS_NULL);
  }
  return blank;
}

Result<JSValue> JsValues::parsed(const Outline& outline, const Blank& blank) {
  const Outline::Piece* next = outline.pieces().data();
  const JSValue value = part(next, blank);
  if (JS_IsException(value) != 0) return fail(Fault::Limit, "the JSON is too deep for a script");
  return value;
}

JSValue JsValues::text(std::optional<std::string_view> text) {
  return text ? JS_NewStringLen(context_, text->data(), text->size()) : JS_NULL;
}

JSValue JsValues::headers(Bytes headers) {
  const JSValue object = JS_NewObject(context_);
  while (!headers.empty()) {
    const std::string_view name = take_text(headers).value_or("");
    define(object, name, text(take_text(headers)));
  }
  return object;
}

JSValue JsValues::whole(Node node) {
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

JSValue JsValues::part(const Outline::Piece*& next, const Blank& blank) {
  const Outline::Piece& piece = *next++;
  switch (piece.form) {
    case Outline::Form::Null:
      return JS_NULL;
    case Outline::Form::Text:
      return text(piece.text);
    case Outline::Form::Source:
      return JS_ParseJSON(context_, std::string(piece.text).c_str(), piece.text.size(), "record");
    case Outline::Form::Whole:
      return whole(piece.node.value());
    case Outline::Form::Length: {
      const JSValue array = JS_NewArray(context_);
      const auto length = static_cast<std::int64_t>(piece.length);
      JS_SetPropertyStr(context_, array, "length", JS_NewInt64(context_, length));
      return array;
    }
    case Outline::Form::Object:
      for (const Blank& member : blank.members)
        JS_SetProperty(context_, blank.object, member.name, part(next, member));
      return blank.object;
  }
  std::unreachable();
}

JSAtom JsValues::atom_of(std::string_view name) {
  // The quick way compares bytes with names that the engine keeps as Latin-1.
  const bool ascii = std::ranges::none_of(name, [](char byte) { return (byte & 0x80) != 0; });
  return ascii ? JS_NewAtomLen(context_, name.data(), name.size())
               : JS_ValueToAtom(context_, text(name));
}

// Defining, unlike setting, makes `__proto__` a member like any other.
void JsValues::define(JSValue object, std::string_view name, JSValue value) {
  JS_DefinePropertyValue(context_, object, atom_of(name), value, JS_PROP_C_W_E);
}

}  // namespace sluice::script
