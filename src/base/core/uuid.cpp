#include "base/core/uuid.h"

#include <charconv>
#include <cstdint>

namespace sluice {
namespace {

bool dash_precedes(std::size_t byte) { return byte == 4 || byte == 6 || byte == 8 || byte == 10; }

}  // namespace

UuidText spell_uuid(Bytes bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  UuidText text;
  char* to = text.data();
  for (std::size_t at = 0; at < uuid_size; ++at) {
    if (dash_precedes(at)) *to++ = '-';
    const auto byte = static_cast<std::uint8_t>(bytes[at]);
    *to++ = digits[byte / 16];
    *to++ = digits[byte % 16];
  }
  return text;
}

std::optional<std::string> parse_uuid(std::string_view text) {
  if (text.size() != UuidText().size()) return std::nullopt;
  std::string bytes;
  for (const char* at = text.data(); bytes.size() < uuid_size; at += 2) {
    if (dash_precedes(bytes.size()) && *at++ != '-') return std::nullopt;
    std::uint8_t byte = 0;
    if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace sluice
