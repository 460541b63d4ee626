#include "base/text/folded_search.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text/dice.h"
#include "base/text/fold.h"
#include "base/text/utf8.h"

namespace sluice::text {
namespace {

TEST(Fold, IsSimpleFolding) {
  EXPECT_TRUE(equal_folded("CRÈME", "crème"));
  EXPECT_TRUE(equal_folded("ß", "ẞ"));
  EXPECT_TRUE(equal_folded("ΣΣ", "σς"));
  EXPECT_TRUE(equal_folded("\u212Aſ", "kS"));
  EXPECT_TRUE(equal_folded("\u1F88", "\u1F80"));
  EXPECT_TRUE(equal_folded("\U00010400", "\U00010428"));
  EXPECT_TRUE(equal_folded("\u13A0", "\uAB70"));
  EXPECT_FALSE(equal_folded("ß", "ss"));
  EXPECT_FALSE(equal_folded("ﬁ", "fi"));
  EXPECT_FALSE(equal_folded("İ", "i"));
  EXPECT_FALSE(equal_folded("ı", "I"));
  EXPECT_FALSE(equal_folded("[", "{"));
  EXPECT_FALSE(equal_folded("ab", "a"));
}

TEST(Fold, ListsVariants) {
  EXPECT_EQ(case_variants(U'K'), U"Kk\u212A");
  EXPECT_EQ(case_variants(U'ς'), U"Σςσ");
  EXPECT_EQ(case_variants(U'7'), U"7");
}

TEST(FoldedSearch, GivesTheBytesOfTheFirstMatch) {
  EXPECT_EQ(FoldedSearch("ok").find("no O\u212A ok"), (Span{3, 7}));
  EXPECT_EQ(FoldedSearch("ok").find("no O\u212A ok", 7), (Span{8, 10}));
  EXPECT_EQ(FoldedSearch("").find("abc"), (Span{0, 0}));
  EXPECT_FALSE(FoldedSearch("a").found_in(""));
  EXPECT_FALSE(FoldedSearch("\uFFFD").found_in("\xFF"));
}

std::optional<Span> plain_find(std::string_view needle, Bytes text, std::size_t from) {
  const std::u32string wanted = fold(needle);
  for (std::size_t begin = from; begin < text.size(); ++begin) {
    std::size_t end = begin;
    const bool found = std::ranges::all_of(wanted, [&](char32_t character) {
      if (end == text.size()) return false;
      const CodePoint next = decode_utf8(text.substr(end));
      end += next.size;
      return next.valid && fold(next.value) == character;
    });
    if (found) return Span{begin, end};
  }
  return std::nullopt;
}

void check_against_plain_find(unsigned seed) {
  constexpr std::array letters{"a", "A", "k", "K", "\u212A", "s",         "ſ", "ß",
                               "ẞ", "ς", "Σ", "т", "ᲄ",      "Ⱥ",         "ⱥ", "İ",
                               "i", "-", "@", "`", "大",     "\U00010400"};
  constexpr std::array noise{"a", "k", "s", " ", "т", "\x80", "\xE2\x84", "\xC5", "\xFF"};
  test::Dice dice(seed);
  for (int round = 0; round < 2000; ++round) {
    const auto alphabet = std::span(letters).subspan(dice.below(letters.size() - 3));
    const std::string needle =
        dice.text(alphabet.first(dice.one_in(2) ? 3 : alphabet.size()), 1, 9);
    std::string text(dice.one_in(4) ? dice.below(1200) : 0, '.');
    for (std::size_t parts = dice.below(6); parts > 0; --parts) {
      text += dice.one_in(2) ? dice.text(noise, 0, 30) : dice.text(alphabet, 0, 30);
      for (const char32_t character : fold(needle)) {
        if (!dice.one_in(8)) append_utf8(text, dice.pick(case_variants(character)));
      }
    }
    const std::size_t from = dice.one_in(2) ? 0 : dice.below(text.size() + 1);
    ASSERT_EQ(FoldedSearch(needle).find(text, from), plain_find(needle, text, from))
        << needle << " in " << testing::PrintToString(text) << " from " << from;
  }
}

TEST(FoldedSearch, AgreesWithFoldAndCompareOnEveryInstructionSet) {
  unsigned seed = 0;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check_against_plain_find(++seed);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(FoldedSearch, ReadsNothingOutsideItsView) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* memory = mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  const auto middle = std::span(static_cast<char*>(memory), 3 * page).subspan(page, page);
  ASSERT_EQ(mprotect(middle.data(), page, PROT_READ | PROT_WRITE), 0);
  std::ranges::fill(middle, '\xE2');

  const FoldedSearch search("a-rather-long-needle-with-ks-7731");
  const Bytes all(middle.data(), page);
  for (std::size_t size = 0; size < 700; ++size) {
    EXPECT_FALSE(search.found_in(all.substr(0, size)));
    EXPECT_FALSE(search.found_in(all.substr(page - size)));
  }
  munmap(memory, 3 * page);
}

// A search that started afresh at each place would compare 10^11 characters here.
TEST(FoldedSearch, FinishesWhenEveryPlaceNearlyMatches) {
  const std::string half(25'000, 'z');
  const std::string text(4 * mib, 'Z');
  EXPECT_FALSE(FoldedSearch(half + "e" + half).found_in(text));
  EXPECT_TRUE(FoldedSearch(half + "e" + half).found_in(text + "E" + half));
  EXPECT_FALSE(
      FoldedSearch(std::string(25'000, 'k') + "e").found_in(test::repeated("\u212A", mib)));
}

}  // namespace
}  // namespace sluice::text
