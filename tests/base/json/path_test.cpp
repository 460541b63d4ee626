#include "base/json/path.h"

#include <gtest/gtest.h>

#include "base/json/support.h"

namespace sluice::json {
namespace {

using test::must;

bool passes(const std::string& test, std::string_view document) {
  return select("$[?(" + test + ")]", document) != "[]";
}

TEST(Path, ReadsNamesAsPeopleTypeThem) {
  const auto document = R"({"id":1,"a":{"trace-id":[2]},"@type":3,"7":4,"$ref":5,"length":6})";
  EXPECT_EQ(select("id", document), "[1]");
  EXPECT_EQ(select("a.trace-id[0]\n", document), "[2]");
  EXPECT_EQ(select("$.['a'].['trace-id'].[0]", document), "[2]");
  EXPECT_EQ(select("@.id", document), "[1]");
  EXPECT_EQ(select("@type", document), "[3]");
  EXPECT_EQ(select("$.7", document), "[4]");
  EXPECT_EQ(select("$.$ref", document), "[5]");
  EXPECT_EQ(select("length", document), "[6]");
}

TEST(Path, ANullIsSelected) {
  EXPECT_EQ(select("$.a", R"({"a":null})"), "[null]");
  EXPECT_EQ(select("$.a.b", R"({"a":null})"), "[]");
}

TEST(Path, OnlyAWhollyParenthesizedFilterTestsTheObjectItself) {
  const auto document = R"({"a":1,"x":{"a":1}})";
  EXPECT_EQ(select("$[?(@.a==1)].x", document), R"([{"a":1}])");
  EXPECT_EQ(select("$[?(@.a==1)]", R"({"x":{"a":1}})"), "[]");
  EXPECT_EQ(select("$[?@.a==1]", document), R"([{"a":1}])");
  EXPECT_EQ(select("$[?(@.a==1) && (@.a==1)]", document), R"([{"a":1}])");
  EXPECT_EQ(select("$[?((@.a==1) && (@.x))].a", document), "[1]");
}

TEST(Path, ADescendingFilterSelectsEachNodeOnce) {
  EXPECT_EQ(select("$..[?(@.a>0)].a", R"({"a":1,"x":[{"a":2}],"y":{"a":3}})"), "[1,2,3]");
  EXPECT_EQ(select("$..[?(@>1)]", R"({"n":[1,2]})"), "[2]");
}

TEST(Path, OnlyAParenthesizedFilterComparesNumbersWithText) {
  const auto document = R"(["5",5.0,"5.00","five",6,"10"])";
  EXPECT_EQ(select("$[?(@==5)]", document), R"(["5",5.0,"5.00"])");
  EXPECT_EQ(select("$[?(@=='5')]", document), R"(["5",5.0])");
  EXPECT_EQ(select("$[?(@>5)]", document), R"([6,"10"])");
  EXPECT_EQ(select("$[?@==5]", document), "[5.0]");
  EXPECT_EQ(select("$[?@ in [5]]", document), "[5.0]");
}

TEST(Path, NumbersCompareExactly) {
  EXPECT_EQ(select("$[?(@==9007199254740993)]", "[9007199254740992,9007199254740993]"),
            "[9007199254740993]");
  EXPECT_EQ(select("$[?(@>1e998)]", "[1e998,1e999]"), "[1e999]");
}

TEST(Path, EachValueOfARepeatedNameCounts) {
  const auto document = R"({"a":1,"\u0061":2,"s":"x","s":"yz"})";
  EXPECT_EQ(select("$.a", document), "[1,2]");
  EXPECT_EQ(select("$..a", document), "[1,2]");
  for (const auto test :
       {"@.a==1", "@.a==2", "@.a!=1", "@.a in [2]", "match(@.s,'yz')", "length(@.s)==2"}) {
    EXPECT_TRUE(passes(test, document)) << test;
  }
  EXPECT_FALSE(passes("@.a==3", document));
  EXPECT_FALSE(passes("@.p==@.q", R"({"p":{"a":1,"a":1},"q":{"a":1,"b":1}})"));
}

TEST(Path, AWordOperatorTakesSeveralNodesAsOneArray) {
  const auto document = R"({"items":[{"sku":"a","q":1},{"sku":"b","q":9}],"none":[]})";
  for (const auto test : {"@.items[*].sku contains 'b'", "'a' IN @..sku", "@.items[1:].q size 1",
                          "@.items[?(@.q>5)] empty false", "@.none[*] empty true",
                          "@.items[::-1].sku subsetof ['a','b']", "@.keys() contains 'none'"}) {
    EXPECT_TRUE(passes(test, document)) << test;
  }
  for (const auto test : {"@.items[?(@.q>9)]", "@.absent[*] empty true", "@.none.keys() size 0"}) {
    EXPECT_FALSE(passes(test, document)) << test;
  }
}

TEST(Path, AggregatesAreExact) {
  EXPECT_EQ(select("$.sum()", R"([0.1,0.2,"9",null])"), "[0.3]");
  EXPECT_EQ(select("$.sum()", "[9007199254740993,18446744073709551616]"), "[18455751272964292609]");
  EXPECT_EQ(select("$.sum()", "[1e999,1e999]"), "[2e999]");
  EXPECT_EQ(select("$.sum()", "[1e60,1]"), "[1e60]");
  EXPECT_EQ(select("$.sum()", "[-1.5,1.5]"), "[0]");
  EXPECT_EQ(select("$.sum()", "[-1e-3,-2E-3]"), "[-0.003]");
  EXPECT_EQ(select("$.avg()", "[100,200]"), "[150]");
  EXPECT_EQ(select("$.avg()", "[0,0,1]"), "[0." + repeat("3", 37) + "]");
  EXPECT_EQ(select("$.stddev()", "[2,4,4,4,5,5,7,9]"), "[2]");
  EXPECT_EQ(select("$.stddev()", "[9007199254740993.1,9007199254740993.3]"), "[0.1]");
  EXPECT_EQ(select("$.stddev()", "[0,1e999]"), "[5e998]");
  EXPECT_TRUE(select("$.stddev()", "[1,2,3]").starts_with("[0.81649658092772603"));
  EXPECT_EQ(select("$.max()", "[-3,-1.50]"), "[-1.50]");
  EXPECT_EQ(select("$.min()", "[9007199254740993,9007199254740992]"), "[9007199254740992]");
}

TEST(Path, FunctionsWorkOnEachArrayAndOnWhatAWildcardGathers) {
  const auto document = R"({"i":[{"p":1,"n":[1,2]},{"p":2,"n":[5]}]})";
  EXPECT_EQ(select("$.i[*].p.sum()", document), "[3]");
  EXPECT_EQ(select("$..n.sum()", document), "[3,5]");
  EXPECT_EQ(select("$..n[*].sum()", document), "[8]");
  EXPECT_EQ(select("$.i[*].n.length()", document), "[2,1]");
  EXPECT_EQ(select("$.i[*].p.last()", document), "[2]");
  EXPECT_EQ(select("$.i[0].keys()", document), R"(["p","n"])");
  EXPECT_EQ(select("$.i[?(@.p > $.i[*].p.avg() && @.n.length() < 2)].p", document), "[2]");
}

TEST(Path, AFunctionWithNothingToWorkOnSelectsNothing) {
  for (const std::string function :
       {"min", "max", "avg", "sum", "stddev", "first", "last", "keys"}) {
    for (const auto document : {"{}", R"({"a":[]})", R"({"a":{}})", R"({"a":7})"}) {
      EXPECT_EQ(select("$.a." + function + "()", document), "[]") << function << document;
    }
  }
  EXPECT_EQ(select("$[*].length()", R"([7,null,[],"😀é"])"), "[0,2]");
}

TEST(Path, StopsAtTheFirstNodeThatSatisfies) {
  Parser parser;
  PathScratch scratch;
  const Node root = must(parser.parse("[1,2,3]")).value();
  std::string seen;
  EXPECT_TRUE(must(must(Path::compile("$[*]")).any_of(root, scratch, [&](Node node) {
    seen += node.text();
    return node.text() == "2";
  })));
  EXPECT_EQ(seen, "12");
}

TEST(Path, ScratchCarriesNothingFromOneDocumentToTheNext) {
  const Path path = must(Path::compile("$.n[?(@ > $.n.avg() || match('a', $.p))]"));
  Parser parser;
  PathScratch scratch;
  const auto selects = [&](std::string_view document) {
    return must(path.selects_any(must(parser.parse(document)).value(), scratch));
  };
  EXPECT_TRUE(selects(R"({"n":[1,2]})"));
  EXPECT_FALSE(selects(R"({"n":[5,5],"p":"("})"));
  EXPECT_TRUE(selects(R"({"n":[5,5],"p":"a"})"));
  EXPECT_FALSE(selects(R"({"n":[5,5],"p":"A"})"));
}

}  // namespace
}  // namespace sluice::json
