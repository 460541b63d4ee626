#include "formats/serde/uuid.h"

#include <algorithm>
#include <cctype>

#include "base/core/uuid.h"
#include "formats/serde/hex.h"

namespace sluice::serde {

UuidSerde::UuidSerde() : FixedSizeSerde("uuid", uuid_size) {}

Result<Decoded> UuidSerde::decode(const DecodeInput& input, Scratch& scratch) const {
  // Kafka's UUIDSerializer writes this, and its first 16 characters would pass for another UUID.
  if (parse_uuid(input.bytes)) {
    return Decoded{.note = "uuid needs 16 bytes and found a UUID that is stored as text"};
  }
  return FixedSizeSerde::decode(input, scratch);
}

std::string_view UuidSerde::show(const char* at, schema::Writer& out) const {
  out.raw(std::string_view(spell_uuid({at, uuid_size})));
  return out.text();
}

Result<std::string> UuidSerde::encode(std::string_view text, schema::Warnings& warnings) const {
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

}  // namespace sluice::serde
