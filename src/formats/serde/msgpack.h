#pragma once

#include "formats/serde/serde.h"

namespace sluice::serde {

/// One MessagePack value, as compact JSON. Binary shows as Base64, a timestamp in ISO 8601, any
/// other extension as `{"type":N,"data":BASE64}`, and a key that is not a string as its text.
class MsgpackSerde final : public Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return "msgpack"; }
  [[nodiscard]] Traits traits() const override { return {.documents = true}; }
  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override;
  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& warnings) const override;

  [[nodiscard]] std::string_view format_name() const override { return "MessagePack"; }
  [[nodiscard]] Result<> store_text(std::string& text) const override;
  /// All that is not edited keeps its bytes, and so the types that JSON lacks.
  [[nodiscard]] Result<> edit_fields(Bytes bytes, json::Node root, std::span<const FieldEdit> edits,
                                     std::string& out) const override;
};

}  // namespace sluice::serde
