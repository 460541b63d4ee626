#include "base/text/utf8.h"

#include <gtest/gtest.h>

#include <array>

#include "base/text/dice.h"

namespace sluice::text {
namespace {

std::string repaired(Bytes bytes) {
  std::string out;
  append_repaired(out, bytes);
  return out;
}

TEST(Utf8, RoundTripsAtTheEdgesOfEachLength) {
  for (const char32_t value :
       {0x0U, 0x7FU, 0x80U, 0x7FFU, 0x800U, 0xD7FFU, 0xE000U, 0xFFFFU, 0x10000U, 0x10FFFFU}) {
    std::string bytes;
    append_utf8(bytes, value);
    const CodePoint decoded = decode_utf8(bytes);
    EXPECT_TRUE(decoded.valid && decoded.value == value && decoded.size == bytes.size());
    EXPECT_EQ(count_code_points(bytes), 1);
  }
}

TEST(Utf8, RepairsEachMaximalIllFormedPart) {
  EXPECT_EQ(repaired(Bytes("\xFF\0\xC3(", 4)), Bytes("\uFFFD\0\uFFFD(", 8));
  EXPECT_EQ(repaired("a\xE2\x82"), "a\uFFFD");
  EXPECT_EQ(repaired("\xF0\x9F\x98z"), "\uFFFDz");
  EXPECT_EQ(repaired("\xC0\xAF"), "\uFFFD\uFFFD");
  EXPECT_EQ(repaired("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(repaired("\xF4\x90\x80\x80"), "\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST(Utf8, ValidTextIsNotCopied) {
  std::string scratch;
  const Bytes text = "Kraków";
  EXPECT_EQ(as_utf8(text, scratch).data(), text.data());
  EXPECT_EQ(as_utf8("Krak\xF3w", scratch), "Krak\uFFFDw");
}

TEST(Utf8, ValidationAgreesWithRepair) {
  constexpr std::array pieces{"a",    "é",    "€",    "😀",   "\x80", "\xBF", "\xC2",
                              "\xE0", "\xA0", "\xED", "\xF0", "\x90", "\xF4", "\xFF"};
  test::Dice dice(1);
  for (int round = 0; round < 20'000; ++round) {
    const std::string bytes = std::string(dice.below(70), 'x') + dice.text(pieces, 0, 4);
    ASSERT_EQ(is_utf8(bytes), repaired(bytes) == bytes) << testing::PrintToString(bytes);
    ASSERT_TRUE(is_utf8(repaired(bytes)));
  }
}

}  // namespace
}  // namespace sluice::text
