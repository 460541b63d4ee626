#pragma once

#include "formats/serde/serde.h"

namespace sluice::serde {

/// Any bytes, as `CA FE 00 01`. It takes either case, `0x` prefixes, and white space, colons,
/// commas and `#` anywhere.
class HexSerde final : public Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return "hex"; }
  [[nodiscard]] Traits traits() const override { return {.never_numbers = true}; }
  [[nodiscard]] Result<> store_text(std::string& /*text*/) const override { return {}; }
  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override;
  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& warnings) const override;
};

}  // namespace sluice::serde
