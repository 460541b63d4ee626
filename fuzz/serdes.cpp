// A byte for the serde, a byte for the size of the key, the key, and the value.

#include <array>

#include "base/json/parser.h"
#include "base/text/utf8.h"
#include "formats/serde/consumer_offsets.h"
#include "formats/serde/hex.h"
#include "formats/serde/msgpack.h"
#include "formats/serde/uuid.h"
#include "fuzz.h"

namespace sluice::fuzz {
namespace {

using serde::Side;

const serde::MsgpackSerde msgpack;
const serde::ConsumerOffsetsSerde offsets;
const serde::HexSerde hex;
const serde::UuidSerde uuid;

std::optional<std::string> text_of(const serde::Serde& serde, const serde::DecodeInput& input) {
  serde::Scratch scratch;
  const auto decoded = serde.decode(input, scratch);
  if (!decoded || !decoded->text) return std::nullopt;
  require(text::is_utf8(*decoded->text), {*decoded->text});
  return std::string(*decoded->text);
}

/// Replaces every member or element, as a mask would.
void check_edits(Bytes bytes, json::Node root) {
  std::vector<serde::FieldEdit> edits;
  for (const json::Node child : root.children()) edits.push_back({child, "***"});
  std::string edited;
  if (!msgpack.edit_fields(bytes, root, edits, edited)) return;
  const auto text = text_of(msgpack, {.bytes = edited});
  require(text.has_value(), {root.text()});
  json::Parser parser;
  const json::Node after = parser.parse(*text).value().value();
  require(after.children().count() == edits.size(), {root.text(), *text});
  for (const json::Node child : after.children()) require(child.text() == "***", {*text});
}

void check(const serde::Serde& serde, const serde::DecodeInput& input) {
  schema::Warnings warnings;
  if (text::is_utf8(input.bytes)) {
    if (const auto written = serde.encode(input.bytes, warnings); written && !written->empty())
      require(text_of(serde, {.bytes = *written}).has_value(), {input.bytes});
  }
  const auto text = text_of(serde, input);
  if (!text || !serde.traits().documents) return;
  json::Parser parser;
  const auto root = parser.parse(*text);
  if (!root) return;
  require(root->has_value(), {*text});
  if (&serde == &msgpack && (*root)->is_container()) check_edits(input.bytes, **root);
}

}  // namespace

void run(Bytes input) {
  const std::array<const serde::Serde*, 4> serdes{&msgpack, &offsets, &hex, &uuid};
  const serde::Serde& serde = *serdes.at(take_byte(input) % serdes.size());
  const std::size_t asked = take_byte(input);
  const std::size_t key_size = std::min(asked, input.size());
  const Exact key(input.substr(0, key_size));
  const Exact value(input.substr(key_size));
  const wire::RawRecord record{.key = Bytes(key), .value = Bytes(value)};
  check(serde, {.bytes = key, .side = Side::Key, .record = &record});
  check(serde, {.bytes = value, .side = Side::Value, .record = &record});
}

}  // namespace sluice::fuzz
