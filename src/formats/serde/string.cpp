#include "base/text/utf8.h"
#include "formats/serde/notes.h"
#include "formats/serde/serde.h"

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

const SerdePtr& string_serde() {
  static const SerdePtr serde = std::make_shared<StringSerde>();
  return serde;
}

}  // namespace sluice::serde
