#pragma once

#include <string>
#include <string_view>

namespace sluice::text {

/// The part of `fold` that needs the Unicode tables.
char32_t fold_beyond_ascii(char32_t code_point);

/// One character that stands for all those that Unicode simple case folding makes equal: `k` for
/// `K` and the Kelvin sign, `ß` for `ẞ`. One character never equals two, and `İ` only itself.
inline char32_t fold(char32_t code_point) {
  if (code_point >= 0x80) return fold_beyond_ascii(code_point);
  return code_point >= 'A' && code_point <= 'Z' ? code_point + ('a' - 'A') : code_point;
}

/// Whether it is a letter, a mark, a decimal digit or `_`. Characters that fold alike agree.
bool is_word_character(char32_t code_point);

/// The version of Unicode that decides how characters fold, and which are in words.
std::string_view unicode_version();

/// The folded characters of `text`, with U+FFFD for ill-formed bytes.
std::u32string fold(std::string_view text);

/// Every character that folds as `code_point` does, itself included, in ascending order.
std::u32string case_variants(char32_t code_point);

bool equal_folded(std::string_view left, std::string_view right);

}  // namespace sluice::text
