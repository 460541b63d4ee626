#pragma once

#include "formats/serde/fixed_size.h"

namespace sluice::serde {

/// Sixteen bytes, as `123e4567-e89b-12d3-a456-426614174000`. It takes either case, with or without
/// the hyphens, and in braces or after `urn:uuid:`.
class UuidSerde final : public FixedSizeSerde {
 public:
  UuidSerde();

  [[nodiscard]] Traits traits() const override { return {.never_numbers = true}; }
  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override;
  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& warnings) const override;

 private:
  std::string_view show(const char* at, schema::Writer& out) const override;
};

}  // namespace sluice::serde
