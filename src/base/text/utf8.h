#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

namespace sluice::text {

inline constexpr char32_t replacement_character = 0xFFFD;

/// One step through bytes that should be UTF-8.
struct CodePoint {
  char32_t value;    ///< `replacement_character` when the bytes are not valid.
  std::size_t size;  ///< At least 1. When not valid, the bytes that one replacement stands for.
  bool valid;
};

/// The code point that `bytes`, which is not empty, starts with.
CodePoint decode_utf8(Bytes bytes);

/// Appends a Unicode scalar value.
void append_utf8(std::string& out, char32_t code_point);

/// Whether `byte` is in the middle of a character.
constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) >> 6U) == 2; }

/// Strict: overlong forms, surrogates and values past U+10FFFF are not valid.
bool is_utf8(Bytes bytes);

/// The characters in valid UTF-8.
std::size_t count_code_points(std::string_view text);

/// Appends `bytes` with U+FFFD for each maximal ill-formed part, as browsers decode. ASCII bytes
/// always survive.
void append_repaired(std::string& out, Bytes bytes);

/// `bytes` itself when it is valid UTF-8, and otherwise its repair, which overwrites `scratch`.
std::string_view as_utf8(Bytes bytes, std::string& scratch);

}  // namespace sluice::text
