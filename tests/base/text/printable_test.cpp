#include "base/text/printable.h"

#include <gtest/gtest.h>

#include "base/text/utf8.h"

namespace sluice::text {
namespace {

std::string printable(Bytes bytes) {
  std::string out;
  append_printable(out, bytes);
  return out;
}

TEST(Printable, ShowsControlsAsEscapes) {
  EXPECT_EQ(printable("a\tb\r\n"), R"(a\tb\r\n)");
  EXPECT_EQ(printable("\x1B[2J\x7F"), R"(\u001b[2J\u007f)");
  EXPECT_EQ(printable(Bytes("\0", 1)), R"(\u0000)");
  EXPECT_EQ(printable("\xC2\x9B"), R"(\u009b)");
}

TEST(Printable, ShowsBidirectionalControlsAsEscapes) {
  std::string controls;
  for (const char32_t control : {0x61CU, 0x200FU, 0x2028U, 0x202EU, 0x2066U}) {
    append_utf8(controls, control);
  }
  EXPECT_EQ(printable(controls), R"(\u061c\u200f\u2028\u202e\u2066)");
}

TEST(Printable, KeepsTextAndRepairsBytes) {
  EXPECT_EQ(printable("Tromsø 大阪 \\"), "Tromsø 大阪 \\");
  EXPECT_EQ(printable("a\x9Bz"), "a\uFFFDz");
}

TEST(Printable, MeasuresWhatItShows) {
  EXPECT_EQ(display_width("ab"), 2);
  EXPECT_EQ(display_width("大阪"), 4);
  EXPECT_EQ(display_width("e\u0301"), 1);
  EXPECT_EQ(display_width("\n\x1B\xFF"), 9);
}

TEST(Printable, CutsBetweenCharacters) {
  EXPECT_EQ(fit_width("a大阪", 4), "a大");
  EXPECT_EQ(fit_width("e\u0301x", 1), "e\u0301");
  EXPECT_EQ(fit_width("a\x1B", 6), "a");
  EXPECT_EQ(fit_width("abc", 9), "abc");
}

}  // namespace
}  // namespace sluice::text
