#pragma once

#include <string>
#include <vector>

#include "base/text/dice.h"
#include "formats/avro/binary.h"
#include "formats/avro/schema.h"
#include "formats/avro/support.h"

namespace sluice::avro {

/// The last name makes its record too large to be laid out flat.
inline const std::vector<std::string> field_names = {"a", "null", "crème", "x y",
                                                     std::string(1100, 'w')};

/// Makes up a schema, and data for it.
class Sample {
 public:
  explicit Sample(unsigned seed) : dice(seed) {
    const schema::SchemaSource source{.text = record(0)};
    codec = test::must(compile(source));
    schema_ = test::must(parse_schema(source, {}));
  }

  [[nodiscard]] const AvroType& root() const { return *schema_->root; }

  std::string data() { return data(root()); }

  std::string data(const AvroType& type) {
    std::string bytes;
    append(type, 0, bytes);
    return bytes;
  }

  std::string damaged_data() {
    std::string bytes = data();
    for (std::size_t left = dice.below(3); left > 0; --left) {
      bytes.replace(dice.below(bytes.size() + 1), dice.below(2), noise(dice.below(2)));
    }
    return bytes;
  }

  json::Projection projection() {
    json::Projection kept;
    for (std::size_t paths = dice.below(4); paths > 0; --paths) {
      std::vector<std::string> names(1 + dice.below(3));
      for (std::string& name : names) name = dice.pick(field_names);
      kept.keep(names);
    }
    return kept;
  }

  test::Dice dice;
  schema::CodecPtr codec;

 private:
  std::string name() { return formatted(R"("name":"n.T{}")", names_++); }

  std::string record(int depth) {
    std::string fields;
    const std::string head = R"({"type":"record",)" + name();
    for (const std::string& field : field_names) {
      if (dice.one_in(2)) continue;
      fields += formatted(R"({}{{"name":"{}","type":{}}})", fields.empty() ? "" : ",", field,
                          dice.one_in(3) ? either(depth + 1) : type(depth + 1));
    }
    return head + R"(,"fields":[)" + fields + "]}";
  }

  std::string either(int depth) {
    if (dice.one_in(5)) return R"(["null","n.T0"])";
    const std::string first = type(depth);
    return formatted(R"(["null",{},{}])", first, record(depth + 1));
  }

  std::string type(int depth) {
    static const std::vector<std::string> unnamed = {R"("boolean")",
                                                     R"("int")",
                                                     R"("long")",
                                                     R"("float")",
                                                     R"("double")",
                                                     R"("string")",
                                                     R"("bytes")",
                                                     R"("null")",
                                                     decimal(99, 3),
                                                     logical("int", "date"),
                                                     logical("int", "time-millis"),
                                                     logical("long", "timestamp-micros"),
                                                     logical("long", "local-timestamp-nanos"),
                                                     logical("string", "uuid")};
    static const std::vector<std::string> named = {
        R"("type":"enum","symbols":["LATE","Quick"])", R"("type":"fixed","size":3)",
        R"("type":"fixed","size":16,"logicalType":"uuid")",
        R"("type":"fixed","size":12,"logicalType":"duration")"};
    if (depth > 3 || dice.one_in(2)) {
      return dice.one_in(4) ? "{" + name() + "," + dice.pick(named) + "}" : dice.pick(unnamed);
    }
    if (dice.one_in(2)) return record(depth);
    const std::string inner = dice.one_in(3) ? either(depth + 1) : type(depth + 1);
    return (dice.one_in(2) ? R"({"type":"map","values":)" : R"({"type":"array","items":)") + inner +
           "}";
  }

  std::string noise(std::size_t size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(dice.below(dice.one_in(3) ? 5 : 256));
    return bytes;
  }

  std::string text() {
    static const std::vector<std::string> pieces = {"k", "Q", "null", "\"", "\n", "è", ","};
    return dice.text(pieces, 0, 5);
  }

  void append(const AvroType& type, int depth, std::string& out) {
    switch (type.kind) {
      case AvroKind::Null:
        return;
      case AvroKind::Boolean:
        return out.push_back(static_cast<char>(dice.below(2)));
      case AvroKind::Int:
        return append_long(out, load<std::int32_t>(noise(4)) >> dice.below(32));
      case AvroKind::Long:
        return append_long(out, load<std::int64_t>(noise(8)) >> dice.below(64));
      case AvroKind::Float:
      case AvroKind::Double:
      case AvroKind::Fixed:
        out += noise(type.kind == AvroKind::Fixed   ? type.size
                     : type.kind == AvroKind::Float ? 4
                                                    : 8);
        return;
      case AvroKind::Bytes:
        return append_bytes(out, noise(dice.below(20)));
      case AvroKind::String:
        return append_bytes(out, text());
      case AvroKind::Enum:
        return append_size(out, dice.below(type.symbols.size()));
      case AvroKind::Array:
      case AvroKind::Map:
        return append_blocks(type, depth, out);
      case AvroKind::Union: {
        const std::size_t branch = depth > 5 ? 0 : dice.below(type.inner.size());
        append_size(out, branch);
        return append(*type.inner[branch], depth + 1, out);
      }
      case AvroKind::Record:
        for (const AvroField& field : type.fields) append(*field.type, depth + 1, out);
    }
  }

  void append_blocks(const AvroType& type, int depth, std::string& out) {
    while (dice.one_in(2)) {
      const auto count = static_cast<std::int64_t>(1 + dice.below(2));
      std::string items;
      for (std::int64_t item = 0; item < count; ++item) {
        if (type.kind == AvroKind::Map) append_bytes(items, "k" + text());
        append(*type.inner.front(), depth + 1, items);
      }
      const bool sized = dice.one_in(3);
      append_long(out, sized ? -count : count);
      if (sized) append_size(out, items.size());
      out += items;
    }
    append_size(out, 0);
  }

  int names_ = 0;
  SchemaPtr schema_;
};

}  // namespace sluice::avro
