#include "base/json/write.h"

#include <gtest/gtest.h>

#include "base/json/support.h"
#include "base/text/utf8.h"

namespace sluice::json {
namespace {

std::string quoted(std::string_view text) {
  std::string out;
  append_string(out, text);
  return out;
}

std::string embedded(std::string_view text) {
  Parser parser;
  std::string out = "value:";
  const auto root = parser.parse(text).value_or(std::nullopt);
  if (root && starts_like_container(text)) append_embedded(out, *root);
  return out.substr(6);
}

TEST(Write, EscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(quoted(""), R"("")");
  EXPECT_EQ(quoted("crème \"a\\b\" 😀"), R"("crème \"a\\b\" 😀")");
  EXPECT_EQ(quoted("\n\t\x1B\x7F\u009B\u2028\u2029"), R"("\n\t\u001b\u007f\u009b\u2028\u2029")");
  EXPECT_EQ(quoted({"\xFF\0\xC3(", 4}), R"("�\u0000�(")");
}

TEST(Write, AnyBytesReadBackAsTheirRepair) {
  Dice dice;
  Parser parser;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes;
    for (std::size_t parts = dice.below(6); parts > 0; --parts) {
      bytes += repeat("a", dice.below(20)) + dice.pick({"", "è", "\u2028", "😀", "\"", "\\"});
      bytes += static_cast<char>(dice.below(256));
    }
    const std::string json = quoted(std::string_view(bytes));
    std::string repaired;
    ASSERT_EQ(test::must(parser.parse(json)).value().text(), text::as_utf8(bytes, repaired));
    ASSERT_FALSE(json.contains('\x7F'));
  }
}

TEST(Write, EmbedsAContainerOnOneLineWithItsDigits) {
  EXPECT_EQ(
      embedded("\xEF\xBB\xBF{\r\n \"n\" : 9007199254740993,\t\"a b\": [1.10, \"\\u00e8\\\" \"]}\n"),
      R"({"n":9007199254740993,"a b":[1.10,"\u00e8\" "]})");
  EXPECT_EQ(embedded("[\"è\x7F\\\\\u009B\", \"\u2028\"]"), R"(["è\u007f\\\u009b","\u2028"])");
}

TEST(Write, EmbedsNothingElse) {
  for (const auto text : {"", "5", "\"a\"", "null", "{a:1}", "[1] x", "[\"\xFF\"]"}) {
    EXPECT_EQ(embedded(text), "") << text;
  }
  EXPECT_EQ(embedded(repeat("[", max_depth + 1) + repeat("]", max_depth + 1)), "");
}

}  // namespace
}  // namespace sluice::json
