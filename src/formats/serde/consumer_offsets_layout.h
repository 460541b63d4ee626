#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kafka/protocol/layout.h"

// What the tables from tools/generate_records.py are made of. They describe bytes alone, unlike
// those of "kafka/protocol/layout.h", so that a record becomes JSON with no struct in between.

namespace sluice::serde::offsets {

enum class Kind : std::uint8_t { Int8, Int16, Uint16, Int32, Int64, Uuid, String, Bytes, Struct };

struct Layout;

struct Field {
  std::string_view name;
  Kind kind;
  bool is_array;
  wire::Versions versions;
  wire::Versions nullable;
  std::optional<std::uint32_t> tag;
  /// A struct's layout, or what bytes hold when the group's members are consumers.
  const Layout* inner;
};

struct Layout {
  wire::Versions versions;
  wire::Version first_flexible_version;
  std::span<const Field> fields;
};

struct RecordType {
  std::int16_t number;
  std::string_view name;
  const Layout* key;
  /// More than one where Kafka changed a value without a new version. The first that fits is right.
  std::span<const Layout* const> values;
};

}  // namespace sluice::serde::offsets
