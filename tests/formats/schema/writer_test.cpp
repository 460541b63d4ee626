#include "formats/schema/writer.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "base/json/write.h"
#include "base/text/dice.h"
#include "base/text/utf8.h"
#include "formats/schema/document.h"

namespace sluice::schema {
namespace {

template <typename T>
std::string real(T value) {
  Writer writer;
  writer.real(value);
  return std::string(writer.text());
}

TEST(Writer, WritesStringsAsThePlainWayDoes) {
  const std::string pieces[] = {"a",  "Z9", " ",    "~",    "plain words", "\"",   "\\",
                                "\n", "é",  "\x7F", "\xFF", {'\0'},        "\x1F", "\xE2\x80\xA8"};
  test::Dice dice(1);
  Writer writer;
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = dice.text(std::span(pieces).first(5), 0, 4) + dice.text(pieces, 0, 1) +
                             dice.text(std::span(pieces).first(5), 0, 4);
    std::string expected;
    json::append_string(expected, text);
    writer.truncate();
    ASSERT_EQ(writer.string(text), text::is_utf8(text));
    ASSERT_EQ(writer.text(), expected);
  }
}

TEST(Writer, WritesTheFewestDigitsThatReadBack) {
  EXPECT_EQ(real(2.0), "2.0");
  EXPECT_EQ(real(-0.0), "-0.0");
  EXPECT_EQ(real(19.99), "19.99");
  EXPECT_EQ(real(0.1F), "0.1");
  EXPECT_EQ(real(12345678.9), "12345678.9");
  EXPECT_EQ(real(1.5e300), "1.5e+300");
  EXPECT_EQ(real(1e-7), "1e-07");
  EXPECT_EQ(real(1e10F), "1e+10");
  EXPECT_EQ(real(std::numeric_limits<double>::quiet_NaN()), R"("NaN")");
  EXPECT_EQ(real(-std::numeric_limits<float>::infinity()), R"("-Infinity")");

  test::Dice dice(2);
  for (int round = 0; round < 20'000; ++round) {
    const double value =
        round % 2 == 0 ? static_cast<double>(dice.below(1U << 31U)) / std::pow(10, dice.below(9))
                       : std::ldexp(static_cast<double>(dice.below(1U << 31U)) / 3,
                                    static_cast<int>(dice.below(120)) - 80);
    char shortest[64];
    if (value < 1e-6 || value >= 0x1p53) continue;
    std::string expected(
        shortest, std::to_chars(shortest, shortest + 64, value, std::chars_format::fixed).ptr);
    if (!expected.contains('.')) expected += ".0";
    ASSERT_EQ(real(value), expected);
  }
}

TEST(Writer, ClosesOverATrailingCommaAndKeepsItsTextAsItGrows) {
  Writer writer;
  writer.raw('[');
  for (int n = 0; n < 1000; ++n) {
    writer.integer(std::numeric_limits<std::int64_t>::min());
    writer.raw(',');
  }
  writer.base64("\xFF\xFE");
  writer.raw(",{");
  writer.close('}');
  writer.raw(',');
  writer.close(']');
  EXPECT_EQ(writer.text(), "[" + test::repeated("-9223372036854775808,", 1000) + R"("//4=",{}])");
}

TEST(DocumentPath, IsSpelledAsAPath) {
  const DocumentPath root;
  const DocumentPath items = root.member("items");
  const DocumentPath third = items.element(2);
  EXPECT_EQ(third.member("sku").refuse("a {} is required", "string").error().message,
            "$.items[2].sku: a string is required");
  EXPECT_EQ(root.member("unit \"price\"").spelled(), R"($["unit \"price\""])");
  EXPECT_EQ(root.member("1st").spelled(), R"($["1st"])");
}

}  // namespace
}  // namespace sluice::schema
