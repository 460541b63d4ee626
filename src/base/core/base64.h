#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

namespace sluice {

enum class Base64 {
  Standard,  ///< `+`, `/` and padding.
  Url,       ///< `-`, `_` and no padding.
};

std::string base64_encode(Bytes bytes, Base64 alphabet = Base64::Standard);
void append_base64(std::string& text, Bytes bytes, Base64 alphabet = Base64::Standard);

/// Reads either alphabet, padded or not. Nothing if `text` is not Base64, or has white space.
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace sluice
