#pragma once

#include <cctype>
#include <string>

#include "base/core/base64.h"
#include "formats/serde/serde.h"

namespace sluice::serde {

/// Any bytes, as padded Base64. It takes either alphabet, padded or not, with white space anywhere.
class Base64Serde final : public Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return "base64"; }
  [[nodiscard]] Traits traits() const override { return {.never_numbers = true}; }
  [[nodiscard]] Result<> store_text(std::string& /*text*/) const override { return {}; }

  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override {
    scratch.text.clear();
    append_base64(scratch.text, input.bytes);
    return Decoded{.text = scratch.text};
  }

  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& /*warnings*/) const override {
    std::string digits(text);
    std::erase_if(digits, [](unsigned char character) { return std::isspace(character) != 0; });
    if (auto bytes = base64_decode(digits)) return *std::move(bytes);
    return fail(Fault::Invalid,
                "base64 takes letters, digits, + and / (or - and _) that make whole bytes, with = "
                "only at the end");
  }
};

}  // namespace sluice::serde
