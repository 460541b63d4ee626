#include "formats/serde/hex.h"

#include <cctype>

namespace sluice::serde {
namespace {

constexpr std::string_view digits = "0123456789ABCDEF";
constexpr std::string_view separators = " \t\r\n:,#";

}  // namespace

Result<Decoded> HexSerde::decode(const DecodeInput& input, Scratch& scratch) const {
  std::string& text = scratch.text;
  text.assign(input.bytes.empty() ? 0 : (3 * input.bytes.size()) - 1, ' ');
  for (std::size_t i = 0; i < input.bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(input.bytes[i]);
    text[3 * i] = digits[byte / 16];
    text[(3 * i) + 1] = digits[byte % 16];
  }
  return Decoded{.text = text};
}

Result<std::string> HexSerde::encode(std::string_view text, schema::Warnings& /*warnings*/) const {
  std::string bytes;
  std::optional<std::size_t> high;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (separators.contains(text[i])) continue;
    if (const std::string_view two = text.substr(i, 2); two == "0x" || two == "0X") {
      if (high) break;
      ++i;
      continue;
    }
    const std::size_t digit =
        digits.find(static_cast<char>(std::toupper(static_cast<unsigned char>(text[i]))));
    if (digit == std::string_view::npos) {
      return fail(Fault::Invalid, "hex takes the digits 0-9 and A-F, and character {} is not one",
                  i + 1);
    }
    if (high) bytes.push_back(static_cast<char>((*high * 16) + digit));
    high = high ? std::nullopt : std::optional(digit);
  }
  if (high) return fail(Fault::Invalid, "hex takes two digits for each byte, and one is left over");
  return bytes;
}

}  // namespace sluice::serde
