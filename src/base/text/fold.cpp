#include "base/text/fold.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <vector>

#include "base/text/utf8.h"

namespace sluice::text {
namespace {

/// Only the first two planes hold letters with case.
constexpr char32_t cased_end = 0x20000;

struct FoldTable {
  std::vector<char32_t> folded;  ///< By code point.
  std::u32string changed;        ///< The code points that fold to another.
};

/// utf8proc has only full folding, under which one character can become several. Two characters
/// are equal under simple folding exactly when their full foldings are.
FoldTable build_table() {
  FoldTable table{.folded = std::vector<char32_t>(cased_end)};
  std::ranges::iota(table.folded, char32_t{0});
  using FullFolding = std::array<utf8proc_int32_t, 4>;
  std::map<FullFolding, char32_t> first_with;
  for (char32_t code_point = 0; code_point < cased_end; ++code_point) {
    const auto value = static_cast<utf8proc_int32_t>(code_point);
    if (utf8proc_get_property(value)->casefold_seqindex == UINT16_MAX) continue;
    FullFolding full{};
    const auto size =
        utf8proc_decompose_char(value, full.data(), full.size(), UTF8PROC_CASEFOLD, nullptr);
    const char32_t folded = size == 1 ? static_cast<char32_t>(full.front())
                                      : first_with.try_emplace(full, code_point).first->second;
    table.folded[code_point] = folded;
    if (folded != code_point) table.changed.push_back(code_point);
  }
  return table;
}

const FoldTable& fold_table() {
  static const FoldTable table = build_table();
  return table;
}

/// Removes the first character of `text`, and returns it folded.
char32_t take_folded(std::string_view& text) {
  const CodePoint next = decode_utf8(text);
  text.remove_prefix(next.size);
  return fold(next.value);
}

}  // namespace

char32_t fold_beyond_ascii(char32_t code_point) {
  return code_point < cased_end ? fold_table().folded[code_point] : code_point;
}

bool is_word_character(char32_t code_point) {
  const utf8proc_category_t category =
      utf8proc_category(static_cast<utf8proc_int32_t>(fold(code_point)));
  // Letters and marks come first among the categories, and decimal digits next.
  return code_point == '_' ||
         (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND);
}

std::string_view unicode_version() { return utf8proc_unicode_version(); }

std::u32string fold(std::string_view text) {
  std::u32string folded;
  while (!text.empty()) folded.push_back(take_folded(text));
  return folded;
}

std::u32string case_variants(char32_t code_point) {
  const FoldTable& table = fold_table();
  const char32_t folded = fold(code_point);
  std::u32string variants(1, folded);
  for (const char32_t other : table.changed) {
    if (table.folded[other] == folded) variants.push_back(other);
  }
  std::ranges::sort(variants);
  return variants;
}

bool equal_folded(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    if (take_folded(left) != take_folded(right)) return false;
  }
  return left.empty() && right.empty();
}

}  // namespace sluice::text
