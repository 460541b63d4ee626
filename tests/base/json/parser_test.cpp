#include "base/json/parser.h"

#include <gtest/gtest.h>

#include "base/json/support.h"

namespace sluice::json {
namespace {

using namespace std::string_view_literals;
using test::must;

bool is_json(std::string_view text) {
  // An exact allocation lets the address sanitizer see a read past the end.
  const std::vector<char> exact(text.begin(), text.end());
  return must(Parser().parse({exact.data(), exact.size()})).has_value();
}

TEST(Parser, GivesKindsTextsAndNames) {
  Parser parser;
  const Node root =
      must(parser.parse(R"( {"a" : [1, {}], "b\u00e8":"x\n\ud83d\ude00" , "c":null,"d":true } )"))
          .value();
  std::vector<std::string> members;
  std::vector<Kind> kinds;
  for (const Node member : root.children()) {
    members.push_back(std::string(member.name().text()) + "=" + std::string(member.text()));
    kinds.push_back(member.kind());
  }
  EXPECT_EQ(members, (std::vector<std::string>{"a=[1, {}]", "bè=x\n😀", "c=null", "d=true"}));
  EXPECT_EQ(kinds, (std::vector{Kind::Array, Kind::String, Kind::Null, Kind::Boolean}));
  EXPECT_EQ(root.children().count(), 4);
}

TEST(Parser, KeepsEveryDigit) {
  const std::string numbers =
      "[18446744073709551616,-0,1e999,-1E-999,1.10,0.1234567890123456789012345678901234567890]";
  EXPECT_EQ(select("$[*]", numbers), numbers);
}

TEST(Parser, ReadsLoneSurrogatesAsReplacements) {
  EXPECT_EQ(select("$[*]", R"(["\ud800","\udc00x","\ud800\u0041","\ud800\ud83d\ude00"])"),
            R"(["�","�x","�A","�😀"])");
}

TEST(Parser, AcceptsScalarsBlanksAndAByteOrderMark) {
  for (const auto text :
       {"1", " -0.5e+3\r\n", "\"\"", "null", "[]", "{ }", "\xEF\xBB\xBF{\"a\":1}"}) {
    EXPECT_TRUE(is_json(text)) << text;
  }
  EXPECT_TRUE(starts_like_container("\xEF\xBB\xBF \n[1"));
  EXPECT_FALSE(starts_like_container(" \"{\""));
  EXPECT_FALSE(starts_like_container(""));
}

TEST(Parser, InvalidTextIsNoDocument) {
  for (const auto text : {"",
                          " ",
                          "\xEF\xBB\xBF",
                          "[",
                          "]",
                          ",",
                          "{",
                          "[1",
                          "[[1]",
                          "[1]]",
                          "[1],[2]",
                          "[1] x",
                          "{}{}",
                          "[1,]",
                          "[,1]",
                          "[1 2]",
                          "[1}",
                          "[{]}",
                          "{a:1}",
                          "{'a':1}",
                          "{\"a\"}",
                          "{1:2}",
                          "{\"a\":}",
                          "{\"a\":1,}",
                          "[\"a\":1]",
                          "[\"a\"b]",
                          "[1\"a\"]",
                          "[\"a\"\"b\"]",
                          "[01]",
                          "[1.]",
                          "[.5]",
                          "[+1]",
                          "[-]",
                          "[1e]",
                          "[0x1]",
                          "[NaN]",
                          "[tru]",
                          "[nullx]",
                          "[True]",
                          "[\"a]",
                          "[\"\n\"]",
                          "[\"\\x\"]",
                          "1 2",
                          "[\\]",
                          "[1\f]",
                          "[\"\\u12\"]",
                          "[\"\\u-123\"]",
                          "[\"\xFF\"]",
                          "[\"\xED\xA0\x80\"]"}) {
    EXPECT_FALSE(is_json(text)) << text;
  }
  EXPECT_FALSE(is_json("[1\0]"sv));
  EXPECT_FALSE(is_json("{}\0"sv));
}

TEST(Parser, TheShortcutForNumbersAgreesWithTheGrammar) {
  constexpr std::string_view letters = "019.-e/";
  Parser parser;
  for (std::size_t code = 1; code < 40'000; ++code) {
    std::string token;
    for (std::size_t rest = code; rest > 0; rest = (rest - 1) / letters.size()) {
      token += letters[(rest - 1) % letters.size()];
    }
    // The shortcut is not taken in the first eight bytes of a text.
    const bool valid = must(parser.parse(token)).has_value();
    ASSERT_EQ(must(parser.parse(R"(["èèèè",)" + token + "]")).has_value(), valid) << token;
  }
}

TEST(Parser, NoStartOfADocumentIsADocument) {
  const std::string whole = R"({"a":[1,[2.5e3,{"b":"c\"]}"}],{}],"d":[[],null]})";
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(is_json(whole.substr(0, size))) << size;
  }
  EXPECT_TRUE(is_json(whole));
}

TEST(Parser, DepthIsALimitOnlyForValidJson) {
  EXPECT_TRUE(is_json(repeat("[", max_depth) + repeat("]", max_depth)));
  EXPECT_FALSE(is_json(repeat("[", 100'000) + "]"));
  const auto deeper = Parser().parse(repeat("[", max_depth + 1) + repeat("]", max_depth + 1));
  ASSERT_FALSE(deeper);
  EXPECT_EQ(deeper.error().fault, Fault::Limit);
}

TEST(Parser, ServesDocumentsOfChangingSize) {
  Parser parser;
  for (const std::size_t elements : {1, 50, 0, 300'000, 2, 1000}) {
    const std::string text = "[" + repeat(R"("a\tb",)", elements) + "7]";
    const Node root = must(parser.parse(text)).value();
    EXPECT_EQ(root.children().count(), elements + 1);
    EXPECT_EQ((*root.children().begin()).text(), elements > 0 ? "a\tb" : "7");
    EXPECT_FALSE(must(parser.parse("[\"a\\t")));
  }
}

}  // namespace
}  // namespace sluice::json
