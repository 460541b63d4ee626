#pragma once

#include <algorithm>
#include <cctype>

#include "base/core/strings.h"
#include "base/core/uuid.h"
#include "formats/serde/fixed_size.h"
#include "formats/serde/hex.h"

namespace sluice::serde {

/// Sixteen bytes, as `123e4567-e89b-12d3-a456-426614174000`. It takes either case, with or without
/// the hyphens, and in braces or after `urn:uuid:`.
class UuidSerde final : public FixedSizeSerde {
 public:
  UuidSerde() : FixedSizeSerde("uuid", uuid_size) {}

  [[nodiscard]] Traits traits() const override { return {.never_numbers = true}; }

  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override {
    // Kafka's UUIDSerializer writes this, and its first 16 characters would pass for another UUID.
    if (parse_uuid(input.bytes)) {
      return Decoded{.note = "uuid needs 16 bytes and found a UUID that is stored as text"};
    }
    return FixedSizeSerde::decode(input, scratch);
  }

  [[nodiscard]] Result<std::string> encode(std::string_view text,
                                           schema::Warnings& warnings) const override {
    constexpr std::string_view urn = "urn:uuid:";
    std::string digits = ascii_lower(trim(text));
    if (digits.starts_with(urn)) {
      digits.erase(0, urn.size());
    } else if (digits.starts_with('{') && digits.ends_with('}')) {
      digits = digits.substr(1, digits.size() - 2);
    }
    if (auto bytes = parse_uuid(digits)) return *std::move(bytes);
    const auto is_digit = [](unsigned char character) { return std::isxdigit(character) != 0; };
    if (digits.size() != 2 * uuid_size || !std::ranges::all_of(digits, is_digit)) {
      return fail(Fault::Invalid, "uuid takes 32 hex digits, alone or grouped as 8-4-4-4-12");
    }
    return HexSerde().encode(digits, warnings);
  }

 private:
  std::string_view show(const char* at, schema::Writer& out) const override {
    out.raw(std::string_view(spell_uuid({at, uuid_size})));
    return out.text();
  }
};

}  // namespace sluice::serde
