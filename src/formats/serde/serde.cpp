#include "formats/serde/serde.h"

#include "base/text/utf8.h"

namespace sluice::serde {
namespace {

class StringSerde final : public Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return "string"; }
  [[nodiscard]] Traits traits() const override { return {.verbatim = true, .never_numbers = true}; }
  [[nodiscard]] Result<> store_text(std::string& /*text*/) const override { return {}; }

  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override {
    const std::string_view text = text::as_utf8(input.bytes, scratch.text);
    if (text.data() == input.bytes.data()) return Decoded{.text = text};
    return Decoded{.text = text, .note = repaired_note};
  }

  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& /*warnings*/) const override {
    return std::string(text);
  }
};

}  // namespace

Result<std::string> Serde::encode(std::string_view /*text*/, schema::Warnings& /*warnings*/) const {
  return fail(Fault::Invalid, "{} only reads: send such bytes with hex or base64", name());
}

Result<> Serde::store_text(std::string& /*text*/) const { return cannot_rewrite(); }

Result<> Serde::edit_fields(Bytes /*bytes*/, json::Node /*root*/,
                            std::span<const FieldEdit> /*edits*/, std::string& /*out*/) const {
  return cannot_rewrite();
}

std::unexpected<Error> Serde::cannot_rewrite() const {
  return fail(Fault::Unsupported, "{} cannot be written again", name());
}

const SerdePtr& string_serde() {
  static const SerdePtr serde = std::make_shared<StringSerde>();
  return serde;
}

bool looks_registry_framed(Bytes bytes) {
  // Registries count their ids up from 1, or from 100,001.
  constexpr std::int32_t unlikely_id = 1 << 24;
  if (bytes.size() <= 1 + sizeof(std::int32_t) || bytes.front() != 0) return false;
  const auto id = load_big_endian<std::int32_t>(&bytes[1]);
  return id > 0 && id < unlikely_id;
}

}  // namespace sluice::serde
