#include <gmock/gmock.h>

#include <thread>

#include "base/json/write.h"
#include "base/text/dice.h"
#include "formats/jsonschema/support.h"

namespace sluice::jsonschema {
namespace {

using test::must;
using test::repeated;
using testing::HasSubstr;

struct Case {
  std::string schema;
  std::string_view data;
  std::string_view refusal;
};

void expect_all(std::initializer_list<Case> cases) {
  for (const auto& [schema, data, refusal] : cases) {
    EXPECT_EQ(verdict(schema, data), refusal) << schema << " with " << data;
  }
}

/// Strings that a schema takes, and strings that it refuses.
struct Strings {
  std::string_view argument;
  std::vector<std::string_view> good;
  std::vector<std::string_view> bad;
};

void expect_strings(std::string_view keyword, std::initializer_list<Strings> cases) {
  const auto quoted = [](std::string_view text) {
    std::string out;
    json::append_string(out, text);
    return out;
  };
  for (const auto& [argument, good, bad] : cases) {
    const auto codec = must(compiled(formatted(R"({{"{}":{}}})", keyword, quoted(argument))));
    for (const auto text : good) EXPECT_EQ(verdict(*codec, quoted(text)), "") << text;
    for (const auto text : bad) {
      EXPECT_THAT(verdict(*codec, quoted(text)), HasSubstr(quoted(argument) + " is required"))
          << text;
    }
  }
}

TEST(Validate, NamesTheFieldAndTheRule) {
  const std::string event =
      R"({"properties":{"event":{"type":"string"},"count":{"type":"integer"}},"required":["event"],
          "additionalProperties":false})";
  expect_all({
      {event, R"({"event":"a","count":2})", ""},
      {event, R"({"count":2})", R"($: the member "event" is required)"},
      {event, R"({"event":"a","count":"2"})",
       "$.count: an integer is required, and this is a string"},
      {event, R"({"event":"a","count":2.5})",
       "$.count: an integer is required, and this is a number with a fraction"},
      {event, R"({"event":"a","a b":{}})", R"($["a b"]: the schema does not allow this member)"},
      {event, R"({"event":"a","event":"b"})", "$.event: the member is given twice"},
      {R"({"items":{"properties":{"sku":{"type":["string","null"]}}}})", R"([{},[1],{"sku":7}])",
       "$[2].sku: a string or null is required, and this is an integer"},
      {R"({"enum":["NEW","DONE",3]})", R"("x")", R"($: one of "NEW", "DONE", 3 is required)"},
      {R"({"const":{"a": 1}})", "{}", R"($: {"a":1} is required)"},
      {R"({"minimum":1.50})", "1", "$: a number of at least 1.50 is required"},
      {R"({"exclusiveMaximum":1})", "1", "$: a number below 1 is required"},
      {R"({"maxLength":1})", R"("ab")", "$: at most 1 character is allowed"},
      {R"({"minItems":2})", "[]", "$: at least 2 elements are required"},
      {R"({"items":[{}],"additionalItems":false})", "[1,2]",
       "$[1]: the schema does not allow this element"},
      {R"({"uniqueItems":true})", R"([{"a":1,"b":2},3,{"b":2.0,"a":1}])",
       "$[2]: the elements must differ, and this repeats an earlier one"},
      {R"({"contains":false})", "[1]", R"($: at least 1 "contains" element is required)"},
      {R"({"dependencies":{"a":["b"]}})", R"({"a":1})",
       R"($.a: the member "b" is required beside this one)"},
      {R"({"propertyNames":{"maxLength":2}})", R"({"a":[1],"abc":1})",
       "$.abc: as the member's name, at most 2 characters are allowed"},
      {R"({"not":{}})", "1", R"($: this fits what the schema rules out with "not")"},
      {R"({"oneOf":[{},true]})", "1",
       R"($: exactly one branch of "oneOf" must fit, and several do)"},
      {"false", "1", "$: the schema allows no value"},
  });
}

TEST(Validate, ReportsTheClosestBranch) {
  const std::string nullable = R"({"oneOf":[{"type":"null"},{"type":"string","minLength":2}]})";
  const std::string tagged = R"({"oneOf":[{"$ref":"#/definitions/a"},{"$ref":"#/definitions/b"}],
      "definitions":{
        "a":{"properties":{"m":{},"n":{"type":"null"},"kind":{"const":"a"}}},
        "b":{"properties":{"m":{"type":"string"},"kind":{"enum":["b"]}}}}})";
  const std::string untagged = R"({"anyOf":[{"required":["iban"]},
      {"properties":{"card":{}},"required":["card","expiry"]}]})";
  expect_all({
      {nullable, R"("a")", "$: at least 2 characters are required"},
      {nullable, "1", "$: a string or null is required, and this is an integer"},
      {tagged, R"({"m":1,"n":1,"kind":"b"})", "$.m: a string is required, and this is an integer"},
      {tagged, R"({"m":1,"n":1,"kind":"a"})", "$.n: null is required, and this is an integer"},
      {untagged, R"({"card":1})", R"($: the member "expiry" is required)"},
  });
}

TEST(Validate, FindsARepeatedMemberAmongMany) {
  std::string members;
  for (int index = 0; index < 200; ++index) members += formatted(R"("m{}":0,)", index);
  EXPECT_EQ(verdict("{}", "[{" + members + R"("":0}])"), "");
  EXPECT_EQ(verdict("{}", "[{" + members + R"("m7":0}])"), "$[0].m7: the member is given twice");
}

TEST(Validate, ComparesNumbersExactly) {
  const struct {
    std::string_view schema, good, bad;
  } cases[] = {
      {R"({"maximum":9007199254740992})", "9007199254740992.0", "9007199254740993"},
      {R"({"exclusiveMinimum":0})", "1e-999", "-0.0"},
      {R"({"const":18446744073709551616})", "1.8446744073709551616e19", "18446744073709551617"},
      {R"({"multipleOf":0.01})", "19.99", "19.990000000000000000001"},
      {R"({"multipleOf":1024})", "1e999999999999999999999", "1e9"},
      {R"({"multipleOf":7})", "-7000000000000000000000000000000000000000000007", "1e400"},
      {R"({"multipleOf":2500})", "0e-5", "500"},
      {R"({"type":"integer"})", "12.50e1", "1e-999999999999999999999"},
      {R"({"minLength":1.0,"maxLength":1e30})", R"("é")", R"("")"},
  };
  for (const auto& [schema, good, bad] : cases) {
    EXPECT_EQ(verdict(schema, good), "") << schema;
    EXPECT_NE(verdict(schema, bad), "") << schema;
  }
  EXPECT_EQ(verdict(in_draft("4", R"({"type":"integer"})"), "1.0"),
            "$: an integer is required, and this is a number with a point or an exponent");
}

TEST(Validate, ReadsPatternsAsEcmaScriptDoes) {
  expect_strings("pattern",
                 {
                     {"^abc$", {"abc"}, {"ABC", "abc\n"}},
                     {"^.$", {"é", "😀"}, {"\r", "\u2028", "ab"}},
                     {R"(^\d\w$)", {"1_"}, {"٣a", "1é"}},
                     {R"(^\s[\s]$)", {"\v\u00a0", "\ufeff\u2029"}, {"\u0085 ", " \u200b"}},
                     {R"(^\S[\S]$)", {"a😀", "\u200b\u0085"}, {"\u3000a", "a\u202f"}},
                     {R"(^[\w-.]+$)", {"a-b.c"}, {"a,b"}},
                     {R"(^\u00e9\ud83d\ude00\u{1F600}\v$)", {"é😀😀\v"}, {"é😀😀\n"}},
                     {R"(^\p{Uppercase_Letter}\p{gc=Nd}\p{Script=Greek}$)", {"É٣α"}, {"é٣α"}},
                     {"^[^][]?$", {"\n"}, {"ab"}},
                     {"^[$.[:]a{,2}$", {"[a{,2}", "$a{,2}"}, {"$a"}},
                     {"(?i)^a(?<x>b)\\k<x>$", {"ABB"}, {"ab"}},
                 });
}

TEST(Validate, AssertsFormatsUpToDraft7) {
  expect_strings(
      "format",
      {
          {"date-time",
           {"2024-02-29T23:59:59.123456Z", "1998-12-31t15:59:60-08:00"},
           {"2024-01-01T10:00:00", "2024-01-01 10:00:00Z", "1998-12-31T23:58:60Z"}},
          {"date", {"2000-02-29"}, {"1900-02-29", "2024-1-01", "2024-00-10", "2024-01-01Z", ""}},
          {"time", {"08:30:06+01:30"}, {"24:00:00Z", "08:30:06.Z", "08:30:06+24:00", "08:30Z"}},
          {"duration", {"P1Y2M3DT4H5M6S", "PT36H", "P2W"}, {"P", "PT", "P1D2Y", "P1Y2W", "P1"}},
          {"email",
           {"a.b+c%@example.com", R"("a@\" b"@example.com)", "a@[IPv6:::1]", "a@[127.0.0.1]"},
           {"a", "@example.com", "a..b@example.com", "a@b=c.com", "é@example.com", R"("\"@a)"}},
          {"idn-email", {"é@bücher.example"}, {"é", "é @example.com"}},
          {"hostname", {"a-1.example", "1"}, {"", "-a", "a-", "a_b", "a..b", "bücher.example"}},
          {"idn-hostname", {"bücher.example"}, {"-ü.example"}},
          {"ipv4", {"192.0.2.255"}, {"192.0.2.256", "192.0.2", "192.0.02.1", {"1.1.1.1\0", 8}}},
          {"ipv6", {"::", "2001:db8::192.0.2.1"}, {"1::2::3", "12345::", "fe80::1%eth0"}},
          {"uri",
           {"https://u:p@[::1]:80/a%20b?c=/d#e", "urn:a:b", "x://[v1.a]", "file:///a"},
           {"/a", "http://a b", "http://a/%zz", "1a:b", "http://a:b/", "http://a/é", "a:#b#c"}},
          {"uri-reference", {"", "../a?b", "//host"}, {"\\a", ":a"}},
          {"iri", {"http://bücher.example/é"}, {"é"}},
          {"iri-reference", {"é"}, {"é é"}},
          {"uri-template", {"/a/{b}{?c,d:3,e*}"}, {"{a", "a}", "{}", "{+}", "{a:0}", "{a:10000}"}},
          {"json-pointer", {"", "/a~0~1/"}, {"a", "/a~", "/~2"}},
          {"relative-json-pointer", {"0#", "12/a"}, {"", "/a", "01/a", "0##"}},
          {"uuid", {"123e4567-E89B-12d3-a456-426614174000"}, {"123e4567e89b12d3a456426614174000"}},
          {"regex", {"^a+$"}, {"(a", "\\y"}},
          {"int64", {"anything"}, {}},
      });
  EXPECT_NE(verdict(in_draft("4", R"({"format":"email"})"), R"("a")"), "");
  EXPECT_EQ(verdict(in_draft("2019-09", R"({"format":"email"})"), R"("a")"), "");
}

TEST(Validate, FollowsDraft2019) {
  const std::string tree = in_draft("2019-09", R"({"$id":"tree","$recursiveAnchor":true,
      "properties":{"children":{"items":{"$recursiveRef":"#"}}}})");
  const auto strict = [&](std::string_view anchor) {
    return in_draft("2019-09", formatted(R"({{"$recursiveAnchor":{},"$ref":"tree",
        "unevaluatedProperties":false,"$defs":{{"tree":{}}}}})",
                                         anchor, tree));
  };
  const std::string_view misspelled = R"({"children":[{"childern":[]}]})";
  const std::string_view contains = R"({"contains":{},"unevaluatedItems":false})";
  expect_all({
      {strict("true"), R"({"children":[{"children":[]}]})", ""},
      {strict("true"), misspelled, "$.children[0].childern: the schema does not allow this member"},
      {strict("false"), misspelled, ""},
      {in_draft("2019-09", R"({"allOf":[{"items":[{}]}],"unevaluatedItems":false})"), "[1,2]",
       "$[1]: the schema does not allow this element"},
      {in_draft("2019-09", R"({"items":[{}],"additionalItems":{},"unevaluatedItems":false})"),
       "[1,2]", ""},
      {in_draft("2019-09", contains), "[1]", "$[0]: the schema does not allow this element"},
      {in_draft("2020-12", contains), "[1]", ""},
  });
}

TEST(Validate, FollowsARecursiveSchemaUpToItsLimit) {
  const auto nested = [](std::size_t depth, std::string_view core) {
    return repeated("[", depth) + std::string(core) + repeated("]", depth);
  };
  const std::string_view schema = R"({"type":"array","items":{"$ref":"#"}})";
  EXPECT_EQ(verdict(schema, nested(400, "")), "");
  EXPECT_THAT(verdict(schema, nested(json::max_depth, "")), HasSubstr("schemas deep"));
  EXPECT_THAT(verdict(schema, nested(400, "1")), HasSubstr("[0][0]: an array is required"));
}

TEST(Validate, TellsTheBranchesOfADeepTreeApartQuickly) {
  const std::string_view schema = R"({"oneOf":[{"type":"integer"},
      {"type":"object","properties":{"of":{"$ref":"#"},"op":{"const":"a"}}},
      {"type":"object","properties":{"of":{"$ref":"#"},"op":{"const":"b"}}}]})";
  EXPECT_EQ(verdict(schema, repeated(R"({"of":)", 200) + "1" + repeated(R"(,"op":"b"})", 200)), "");
}

/// `links` definitions, of which each refers to the next `fan` times.
std::string chain(int links, std::size_t fan) {
  std::string definitions;
  for (int link = 0; link < links; ++link) {
    const std::string next = formatted(R"({{"$ref":"#/definitions/{}"}},)", link + 1);
    definitions += formatted(R"("{}":{{"allOf":[{}true]}},)", link, repeated(next, fan));
  }
  return formatted(R"("definitions":{{{}"{}":true}})", definitions, links);
}

TEST(Validate, NeverPassesWhatItCouldNotFinish) {
  const std::string text = '"' + repeated("a", 60) + "!b\"";
  const struct {
    std::string rule, definitions, cause;
  } cases[] = {
      {R"({"$ref":"#/definitions/0"})", chain(64, 2), "too many steps"},
      {R"({"$ref":"#/definitions/0"})", chain(3000, 1), "more than 800 schemas deep"},
      {R"({"pattern":"^(a|a?)+\\1b"})", chain(0, 0), "takes too long"},
  };
  for (const auto& [rule, definitions, cause] : cases) {
    for (const std::string& use : {R"("allOf":[)" + rule + "]", R"("not":)" + rule,
                                   R"("if":)" + rule, R"("anyOf":[)" + rule + ",true]"}) {
      EXPECT_THAT(verdict(formatted("{{{},{}}}", use, definitions), text), HasSubstr(cause)) << use;
    }
  }
  EXPECT_THAT(verdict(in_draft("2020-12", R"({"$dynamicAnchor":"a","$dynamicRef":"#a"})"), "1"),
              HasSubstr("schemas deep"));
}

TEST(Validate, SharesASchemaBetweenThreads) {
  const auto codec = must(compiled(R"({"items":{"pattern":"^a"},"uniqueItems":true})"));
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int turn = 0; turn < 200; ++turn) {
        EXPECT_EQ(verdict(*codec, R"(["ab","a"])"), "");
        EXPECT_THAT(verdict(*codec, R"(["a","a"])"), HasSubstr("must differ"));
      }
    });
  }
}

}  // namespace
}  // namespace sluice::jsonschema
