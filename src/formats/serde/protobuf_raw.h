#pragma once

#include "formats/serde/serde.h"

namespace sluice::serde {

/// A Protobuf message without its schema, as Java prints unknown fields: `1: 150`, one on a line.
class ProtobufRawSerde final : public Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return "protobuf-raw"; }
  [[nodiscard]] Traits traits() const override { return {.escapes = true, .read_only = true}; }
  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override;
  /// A message with no fields.
  [[nodiscard]] std::optional<Bytes> blank() const override { return Bytes(""); }
};

}  // namespace sluice::serde
