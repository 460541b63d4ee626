#include "base/core/base64.h"

#include <simdutf.h>

namespace sluice {

std::string base64_encode(Bytes bytes, Base64 alphabet) {
  std::string text;
  append_base64(text, bytes, alphabet);
  return text;
}

void append_base64(std::string& text, Bytes bytes, Base64 alphabet) {
  const auto options = alphabet == Base64::Standard ? simdutf::base64_default : simdutf::base64_url;
  const std::size_t start = text.size();
  text.resize(start + simdutf::base64_length_from_binary(bytes.size(), options));
  simdutf::binary_to_base64(bytes.data(), bytes.size(), text.data() + start, options);
}

std::optional<std::string> base64_decode(std::string_view text) {
  for (int i = 0; i < 2 && text.ends_with('='); ++i) text.remove_suffix(1);
  if (text.size() % 4 == 1) return std::nullopt;
  std::string bytes(text.size() * 3 / 4, '\0');
  const auto decoded = simdutf::base64_to_binary(text.data(), text.size(), bytes.data(),
                                                 simdutf::base64_default_or_url);
  // simdutf skips white space and padding. Either one leaves the result short, and is refused.
  if (decoded.error != simdutf::SUCCESS || decoded.count != bytes.size()) return std::nullopt;
  return bytes;
}

}  // namespace sluice
