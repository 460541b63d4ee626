#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "base/json/node.h"
#include "base/json/parser.h"
#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::avro {

enum class AvroKind : std::uint8_t {
  Null,
  Boolean,
  Int,
  Long,
  Float,
  Double,
  Bytes,
  String,
  Fixed,
  Enum,
  Array,
  Map,
  Union,
  Record,
};

enum class Logical : std::uint8_t {
  None,
  Decimal,
  BigDecimal,
  Uuid,
  Duration,
  Date,
  Time,
  Timestamp,
  LocalTimestamp,
};

struct AvroType;

struct AvroField {
  std::string_view name;
  const AvroType* type;
  /// The default as the schema has it, which need not fit the type.
  std::optional<json::Node> preset;
};

/// One type of a schema. Its views and pointers live as long as its `AvroSchema`.
struct AvroType {
  AvroKind kind = AvroKind::Null;
  Logical logical = Logical::None;
  /// What a union calls it: a named type's full name, or a word such as `int` or `map`.
  std::string name;

  /// The size of a fixed, in bytes.
  std::size_t size = 0;
  int precision = 0;
  /// The digits after the point, of a decimal or of a time's seconds.
  int scale = 0;

  std::vector<std::string_view> symbols;
  std::vector<AvroField> fields;
  /// The index of each symbol or field.
  std::map<std::string_view, std::size_t> positions;
  /// A union's branches, or the one type that an array or map holds.
  std::vector<const AvroType*> inner;

  /// About how much text the schema alone makes a value show, and how deep that nests. Neither
  /// counts what the data chooses: a union's branch and a collection's items. Both are huge for a
  /// record that has to contain itself.
  std::uint64_t weight = 0;
  std::uint64_t depth = 0;

  /// `name` without its namespace.
  [[nodiscard]] std::string_view short_name() const {
    return std::string_view(name).substr(name.rfind('.') + 1);
  }
};

/// The most `AvroType::weight` that `size` bytes may decode to. Nulls and records take no bytes, so
/// without a limit a few bytes could stand for any amount of text.
constexpr std::uint64_t allowance(std::size_t size) { return 8 * mib + 128 * size; }

/// Sets the `weight` and `depth` of all of a schema's types, in linear time.
void measure(std::deque<AvroType>& types);

/// A parsed schema, which owns all that its types point into. Immutable, and shared between
/// threads.
struct AvroSchema {
  const AvroType* root = nullptr;
  std::deque<AvroType> types;
  std::deque<std::string> texts;
  std::deque<json::Parser> parsers;
};

using SchemaPtr = std::shared_ptr<const AvroSchema>;

Result<SchemaPtr> parse_schema(const schema::SchemaSource& source,
                               std::span<const schema::SchemaSource> references);

}  // namespace sluice::avro
