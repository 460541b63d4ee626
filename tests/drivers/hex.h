#pragma once

#include <string>
#include <string_view>

// Drivers and their peers exchange bytes as hex.

namespace sluice {

inline constexpr std::string_view hex_digits = "0123456789abcdef";

inline std::string from_hex(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i + 1 < text.size(); i += 2) {
    bytes += static_cast<char>(hex_digits.find(text[i]) * 16 + hex_digits.find(text[i + 1]));
  }
  return bytes;
}

inline std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    text += hex_digits[static_cast<unsigned char>(byte) / 16];
    text += hex_digits[static_cast<unsigned char>(byte) % 16];
  }
  return text;
}

}  // namespace sluice
