#pragma once

#include <string>
#include <string_view>

#include "base/json/parser.h"
#include "base/text/dice.h"
#include "formats/serde/built_in.h"
#include "support/expect.h"

namespace sluice::serde {

inline Result<std::string> write(std::string_view name, std::string_view text) {
  schema::Warnings warnings;
  return find(name)->encode(text, warnings);
}

inline std::string hex(std::string_view digits) { return test::must(write("hex", digits)); }

/// The text, or `-` for none, and then any note in brackets.
inline std::string shown(const Decoded& decoded) {
  const std::string text(decoded.text.value_or("-"));
  return decoded.note.empty() ? text : formatted("{} [{}]", text, decoded.note);
}

inline std::string read(std::string_view name, Bytes bytes) {
  Scratch scratch;
  return shown(test::must(find(name)->decode({.bytes = bytes}, scratch)));
}

/// `bytes` with a few of them changed, added or dropped.
inline std::string mutated(std::string bytes, test::Dice& dice) {
  for (std::size_t left = 1 + dice.below(3); left > 0; --left) {
    const std::size_t at = dice.below(bytes.size() + 1);
    const std::size_t byte = dice.one_in(3) ? 0xFF * dice.below(2) : dice.below(256);
    bytes.replace(at, dice.below(2), dice.one_in(4) ? 0 : 1, static_cast<char>(byte));
  }
  return bytes;
}

/// Whether a serde of documents kept its promise: JSON, or else a reason.
inline bool is_json_or_explained(const Decoded& decoded, json::Parser& parser) {
  return decoded.text ? test::must(parser.parse(*decoded.text)).has_value() : !decoded.note.empty();
}

}  // namespace sluice::serde
