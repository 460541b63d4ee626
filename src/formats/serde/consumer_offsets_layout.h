#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kafka/protocol/layout.h"

// The types in the tables that tools/generate_records.py writes. They describe bytes alone, unlike
// those of "kafka/protocol/layout.h", so that a record becomes JSON with no struct in between.

namespace sluice::serde::offsets {

enum class OffsetsKind : std::uint8_t {
  Int8,
  Int16,
  Uint16,
  Int32,
  Int64,
  Uuid,
  String,
  Bytes,
  Struct
};

struct OffsetsLayout;

struct OffsetsField {
  std::string_view name;
  OffsetsKind kind;
  bool is_array;
  wire::Versions versions;
  wire::Versions nullable;
  std::optional<std::uint32_t> tag;
  /// A struct's layout, or what bytes hold when the group's members are consumers.
  const OffsetsLayout* inner;
};

struct OffsetsLayout {
  wire::Versions versions;
  wire::Version first_flexible_version;
  std::span<const OffsetsField> fields;
};

struct RecordType {
  std::int16_t number;
  std::string_view name;
  const OffsetsLayout* key;
  /// More than one where Kafka changed a value without a new version. The first that fits is right.
  std::span<const OffsetsLayout* const> values;
};

}  // namespace sluice::serde::offsets
