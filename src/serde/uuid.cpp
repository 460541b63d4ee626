#include "serde/uuid.h"

#include <algorithm>
#include <cctype>

#include "serde/hex.h"

namespace sluice::serde {
namespace {

constexpr std::size_t uuid_size = 16;
constexpr std::string_view usual_shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

bool is_digit(unsigned char character) { return std::isxdigit(character) != 0; }

bool has_usual_shape(std::string_view text) {
  return std::ranges::equal(text, usual_shape, [](char character, char wanted) {
    return wanted == '-' ? character == '-' : is_digit(character);
  });
}

}  // namespace

UuidSerde::UuidSerde() : FixedSizeSerde("uuid", uuid_size) {}

Result<Decoded> UuidSerde::decode(const Input& input, Scratch& scratch) const {
  // Kafka's UUIDSerializer writes this, and its first 16 characters would pass for another UUID.
  if (has_usual_shape(input.bytes)) {
    return Decoded{.note = "uuid needs 16 bytes and found a UUID that is stored as text"};
  }
  return FixedSizeSerde::decode(input, scratch);
}

std::string_view UuidSerde::show(const char* at, codec::Writer& out) const {
  constexpr std::string_view digits = "0123456789abcdef";
  for (const unsigned char byte : Bytes(at, uuid_size)) {
    if (usual_shape[out.size()] == '-') out.raw('-');
    out.raw(digits[byte / 16]);
    out.raw(digits[byte % 16]);
  }
  return out.text();
}

Result<std::string> UuidSerde::encode(std::string_view text, codec::Warnings& warnings) const {
  constexpr std::string_view urn = "urn:uuid:";
  std::string digits = ascii_lower(trim(text));
  if (digits.starts_with(urn)) {
    digits.erase(0, urn.size());
  } else if (digits.starts_with('{') && digits.ends_with('}')) {
    digits = digits.substr(1, digits.size() - 2);
  }
  if (has_usual_shape(digits)) std::erase(digits, '-');
  if (digits.size() != 2 * uuid_size || !std::ranges::all_of(digits, is_digit)) {
    return fail(Fault::Invalid, "uuid takes 32 hex digits, alone or grouped as 8-4-4-4-12");
  }
  return HexSerde().encode(digits, warnings);
}

}  // namespace sluice::serde
