#include "base/text/utf8.h"

#include <simdutf.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace sluice::text {

CodePoint decode_utf8(Bytes bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  if (lead < 0x80) return {.value = lead, .size = 1, .valid = true};
  CodePoint broken{.value = replacement_character, .size = 1, .valid = false};
  if (lead < 0xC2 || lead > 0xF4) return broken;

  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  // The second byte's range is what rules out overlong forms, surrogates and too large values.
  unsigned low = 0x80;
  unsigned high = 0xBF;
  if (lead == 0xE0) low = 0xA0;
  if (lead == 0xF0) low = 0x90;
  if (lead == 0xED) high = 0x9F;
  if (lead == 0xF4) high = 0x8F;

  char32_t value = lead & (0x7FU >> size);
  for (; broken.size < size; ++broken.size) {
    if (broken.size == bytes.size()) return broken;
    const auto byte = static_cast<unsigned char>(bytes[broken.size]);
    if (byte < low || byte > high) return broken;
    value = (value << 6U) | (byte & 0x3FU);
    low = 0x80;
    high = 0xBF;
  }
  return {.value = value, .size = size, .valid = true};
}

void append_utf8(std::string& out, char32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  for (const auto byte : std::span(bytes).first(static_cast<std::size_t>(size))) {
    out.push_back(static_cast<char>(byte));
  }
}

bool is_utf8(Bytes bytes) {
  return bytes.empty() || simdutf::validate_utf8(bytes.data(), bytes.size());
}

std::size_t count_code_points(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

void append_repaired(std::string& out, Bytes bytes) {
  std::size_t copied = 0;
  for (std::size_t at = 0; at < bytes.size();) {
    const CodePoint next = decode_utf8(bytes.substr(at));
    if (!next.valid) {
      out.append(bytes.substr(copied, at - copied)).append("\uFFFD");
      copied = at + next.size;
    }
    at += next.size;
  }
  out.append(bytes.substr(copied));
}

std::string_view as_utf8(Bytes bytes, std::string& scratch) {
  if (is_utf8(bytes)) return bytes;
  scratch.clear();
  append_repaired(scratch, bytes);
  return scratch;
}

}  // namespace sluice::text
