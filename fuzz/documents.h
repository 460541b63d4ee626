#pragma once

#include "base/json/parser.h"
#include "base/json/write.h"
#include "fuzz.h"

namespace sluice::fuzz {

/// The root of `text`, if that is JSON.
inline std::optional<json::Node> parse(json::Parser& parser, Bytes text) {
  return parser.parse(text).value_or(std::nullopt);
}

/// One text for all the ways to spell a document's strings and white space.
inline std::string canonical(json::Node node) {
  std::string out;
  if (node.kind() == json::Kind::String) {
    json::append_string(out, node.text());
  } else if (!node.is_container()) {
    out = node.text();
  } else {
    const bool is_object = node.kind() == json::Kind::Object;
    out += is_object ? '{' : '[';
    for (const json::Node child : node.children()) {
      if (out.size() > 1) out += ',';
      if (is_object) (out += canonical(child.name())) += ':';
      out += canonical(child);
    }
    out += is_object ? '}' : ']';
  }
  return out;
}

/// The decoded strings and member names at or below `node`.
inline std::vector<std::string_view> strings_in(json::Node node) {
  std::vector<std::string_view> strings;
  for (const json::Token& token : std::span(node.token(), node.token()->extent())) {
    if (token.kind() == json::Kind::String) strings.push_back(json::Node(&token).text());
  }
  return strings;
}

}  // namespace sluice::fuzz
