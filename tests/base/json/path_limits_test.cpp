#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>

#include "base/json/path.h"
#include "base/json/support.h"

namespace sluice::json {
namespace {

using test::must;
using test::refusal;
using testing::HasSubstr;
using testing::Not;

std::string nested(std::string_view open, std::string_view close, std::size_t depth) {
  return repeat(open, depth) + "1" + repeat(close, depth);
}

Result<bool> selects_any(const std::string& path, const std::string& document) {
  Parser parser;
  PathScratch scratch;
  return must(Path::compile(path)).selects_any(must(parser.parse(document)).value(), scratch);
}

bool is_past_a_limit(const Result<bool>& result) {
  return !result && result.error().fault == Fault::Limit;
}

TEST(PathRefusal, GivesReasonPositionAndShapesButNotThePath) {
  const std::pair<const char*, const char*> cases[] = {
      {"$.zq551[", "position 9: expected a quoted name"},
      {"$.è zq551", "position 5: expected '.', '['"},
      {"$.zq551()", "position 3: the functions are"},
      {"$.zq551.first().id", "position 16: nothing can follow"},
      {"$[?(@.a=='zq551)]", "position 10: a quoted string is not closed"},
      {"$[?(@.a==zq551)]", "position 10: expected a value"},
      {"$[?(@.a='zq551')]", "position 8: expected an operator"},
      {"$[?(@.zq551 empty)]", "position 18: expected a value"},
      {"$[?(@.zq551 empty 1)]", "position 19: expected true or false"},
      {"$[?(@.a in 'zq551')]", "position 12: expected an array"},
      {"$[?(@.a in ['zq551',])]", "position 21: expected a value"},
      {"$[?(@.a[*]=='zq551')]", "position 5: this path can select several"},
      {"$[?(!@.a=='zq551')]", "position 5: a negated comparison"},
      {"$[?(@.zq551==1]", "position 15: expected ')'"},
      {"$[?match(@.a,'zq551(')]", "position 14: "},
      {"$['zq551\\d']", "position 9: the escape"},
      {"$.zq551\xFF", "not valid UTF-8"},
      {"", "it is empty"},
      {" $.zq551", "position 1: it starts with white space"},
  };
  for (const auto& [path, reason] : cases) {
    const std::string message = refusal(Path::compile(path));
    EXPECT_THAT(message, HasSubstr(reason));
    EXPECT_THAT(message, HasSubstr("$.items[0].sku"));
    EXPECT_THAT(message, Not(HasSubstr("zq551")));
  }
}

TEST(PathRefusal, TheRegexOperatorIsRefusedOutsideQuotes) {
  for (const auto path : {"$[?(@.a =~ /zq551'/)]", R"($[?(@['\''] =~ /zq551/)])"}) {
    const std::string message = refusal(Path::compile(path));
    EXPECT_THAT(message, HasSubstr("=~ operator is not supported"));
    EXPECT_THAT(message, HasSubstr("no time limit"));
    EXPECT_THAT(message, HasSubstr("condition"));
    EXPECT_THAT(message, Not(HasSubstr("zq551")));
  }
  EXPECT_EQ(select(R"($[?(@=='\'=~' || @=="=~")])", R"(["=~","'=~","x"])"), R"(["=~","'=~"])");
}

TEST(PathRefusal, LengthIsCountedInCharacters) {
  EXPECT_TRUE(Path::compile(repeat("è", max_path_characters)));
  EXPECT_THAT(refusal(Path::compile(repeat("a", max_path_characters + 1))), HasSubstr("8000"));
}

TEST(PathRefusal, NestingIsBounded) {
  for (const std::string& path : {"$[?" + repeat("(", 7000), "$" + repeat("[?@", 2500),
                                  "$[?" + repeat("length(", 1000), "$[?@==" + repeat("[", 7000)}) {
    EXPECT_THAT(refusal(Path::compile(path)), HasSubstr("nested"));
  }
  EXPECT_TRUE(must(selects_any("$" + repeat("[?@", 60) + repeat("]", 60), nested("[", "]", 60))));
}

TEST(PathLimit, TheDeepestDocumentCanBeSearched) {
  const std::string objects = nested(R"({"a":)", "}", max_depth);
  EXPECT_TRUE(must(selects_any("$" + repeat(".a", max_depth), objects)));
  EXPECT_TRUE(must(selects_any("$" + repeat("..a", max_depth), objects)));
  EXPECT_TRUE(must(selects_any("$..[?(@.a==1)]", objects)));
  EXPECT_TRUE(must(selects_any("$" + repeat("[:]", max_depth), nested("[", "]", max_depth))));
  EXPECT_TRUE(must(selects_any("$" + repeat("[?(@)]", 1300) + "[?($==$)]", objects)));
}

TEST(PathLimit, ExplosivePathsFailRatherThanHang) {
  const std::string deep = nested("[", "]", max_depth);
  const std::string far = repeat("[0]", 800);
  for (const std::string& path :
       {std::string("$..*..*..*.x"), std::string("$..*..*..*.sum()"),
        std::string("$[?!(count(@..*..*..*)>0)]"), "$" + repeat("[0,0]", 60) + ".x",
        std::format("${0}[?${0}[?${0}]]", far)}) {
    EXPECT_TRUE(is_past_a_limit(selects_any(path, deep))) << path.substr(0, 30);
  }
  EXPECT_TRUE(must(selects_any("$..*..*..*", deep)));
}

TEST(PathLimit, TheBudgetGrowsWithTheDocument) {
  const std::string wide = "[" + repeat(R"({"p":1},)", 30'000) + R"({"p":2}])";
  EXPECT_EQ(select("$[?(@.p > $[*].p.avg() && @.p == $[-1].p)]", wide), R"([{"p":2}])");
  EXPECT_EQ(select("$[?(@.p in [" + repeat("0,", 250) + "2])]", wide), R"([{"p":2}])");
}

TEST(PathLimit, APatternPastItsBudgetIsNeverANonMatch) {
  const std::string document = R"({"s":")" + repeat("a", 60) + R"(!b","p":"(a+)+b"})";
  EXPECT_TRUE(is_past_a_limit(selects_any("$[?(search(@.s,'(a+)+b'))]", document)));
  EXPECT_TRUE(is_past_a_limit(selects_any("$[?(!match(@.s,@.p))]", document)));
}

TEST(PathLimit, AnExponentBeyondArithmeticIsNeverANonMatch) {
  EXPECT_TRUE(is_past_a_limit(selects_any("$.sum()", "[1e99999999999]")));
  EXPECT_EQ(select("$.max()", "[1,1e99999999999]"), "[1e99999999999]");
}

}  // namespace
}  // namespace sluice::json
