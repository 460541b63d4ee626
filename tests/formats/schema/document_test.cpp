#include "formats/schema/document.h"

#include <gmock/gmock.h>

#include <string>

#include "support/expect.h"

namespace sluice::schema {
namespace {

using test::must;
using test::refusal;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Document, ReadsTextAsPeopleSaveIt) {
  json::Parser parser;
  EXPECT_EQ(must(parse_document("\xEF\xBB\xBF[1,\r\n2] \r\n", parser)).children().count(), 2U);
  EXPECT_EQ(must(parse_document(" \"a\"", parser)).text(), "a");
}

TEST(Document, NamesTheFirstMistakeAndItsPlace) {
  const struct {
    std::string_view text;
    std::string_view message;
  } cases[] = {
      {R"({"a":1,})", "line 1, column 7: a trailing comma"},
      {"[\r\n  [],\r\n  {} ,\r\n]", "line 3, column 6: a trailing comma"},
      {"{'a':1}", "line 1, column 2: single quotes"},
      {"{a:1}", "line 1, column 2: a member's name in double quotes"},
      {"hello", "line 1, column 1: text needs double quotes"},
      {"\xEF\xBB\xBF{\"é\":nope}", "line 1, column 6: text needs double quotes"},
      {"{“a”:1}", "line 1, column 2: a curly quote"},
      {"[True]", "line 1, column 2: write true, false and null in lower case"},
      {R"({"a":[1)", "line 1, column 8: the text ends early"},
      {R"({"a)", "line 1, column 4: the text ends early, inside a string"},
      {R"({"a" 1})", "line 1, column 6: a colon is required"},
      {R"({"a":1 "b":2})", "line 1, column 8: a comma or } is required"},
      {"[1}", "line 1, column 3: a comma or ] is required"},
      {"[,1]", "line 1, column 2: a value is required"},
      {"[007]", "line 1, column 2: a malformed number"},
      {"2026-01-01", "line 1, column 1: a malformed number, or text that needs double quotes"},
      {"{}\n{}", "line 2, column 1: more text follows the value"},
      {"{\n// why\n}", "line 2, column 1: JSON has no comments"},
      {R"("C:\data")", "line 1, column 4: an unknown escape"},
      {"\"a\nb\"", "line 1, column 3: a line break inside a string"},
      {"\"a\tb\"", "line 1, column 3: a control character"},
      {"\"caf\xE9\"", "line 1, column 5: bytes that are not UTF-8"},
      {"[1,\xC2\xA0 2]", "line 1, column 4: an invisible character"},
  };
  json::Parser parser;
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(refusal(parse_document(text, parser)),
                StartsWith("not valid JSON at " + std::string(message)));
  }
}

TEST(Document, SaysThatATextIsEmpty) {
  json::Parser parser;
  for (const std::string_view text : {"", " \r\n", "\xEF\xBB\xBF"}) {
    EXPECT_EQ(refusal(parse_document(text, parser)), "not valid JSON: the text is empty");
  }
}

TEST(Document, GivesTheMistakeAloneAsTheCause) {
  json::Parser parser;
  EXPECT_EQ(parse_document("[1,]", parser).error().field(ErrorField::Cause), "a trailing comma");
  EXPECT_EQ(parse_document("", parser).error().field(ErrorField::Cause), "the text is empty");
}

TEST(Document, SeesEveryCutAsAnEarlyEnd) {
  const std::string text = R"({"a" : [1, {}, [], "b"], "c": {"d": 2}})";
  json::Parser parser;
  for (std::size_t size = 1; size < text.size(); ++size) {
    EXPECT_THAT(refusal(parse_document(text.substr(0, size), parser)), HasSubstr("ends early"));
  }
}

TEST(Document, RefusesEndlessNesting) {
  json::Parser parser;
  const std::string open(100'000, '[');
  EXPECT_THAT(refusal(parse_document(open, parser)), HasSubstr("ends early"));
  EXPECT_THAT(refusal(parse_document(open + std::string(open.size(), ']'), parser)),
              HasSubstr("nested more than"));
}

}  // namespace
}  // namespace sluice::schema
