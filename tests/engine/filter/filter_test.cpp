#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/core/strings.h"
#include "base/json/write.h"
#include "base/text/dice.h"
#include "engine/filter/batch_search.h"
#include "engine/filter/condition.h"
#include "engine/filter/escapes.h"
#include "engine/filter/predicate.h"
#include "engine/filter/samples.h"
#include "formats/serde/built_in.h"

namespace sluice::filter {
namespace {

using test::must;
using test::refusal;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;
using text::Span;

bool finds(const FilterSpec& spec, const std::optional<std::string>& value) {
  return must(evaluate(spec, {.value = value}));
}

bool holds(const std::string& condition, const std::optional<std::string>& value) {
  return finds(where(condition), value);
}

TEST(CompiledFilter, WithNoTestsPassesEverything) {
  EXPECT_TRUE(CompiledFilter().empty());
  EXPECT_TRUE(finds({}, std::nullopt));
}

TEST(MainFilter, AsksOnlyTheValue) {
  const Sample sample{.key = "oak", .value = "Elm", .headers = {{"ash", "yew"}, {"nil", {}}}};
  EXPECT_TRUE(must(evaluate(contains("eL"), sample)));
  for (const char* text : {"OAK", "ASH", "YEW", "nil"}) {
    EXPECT_FALSE(must(evaluate(contains(text), sample)));
    EXPECT_TRUE(must(evaluate(anywhere(contains(text)), sample)));
    EXPECT_TRUE(must(evaluate(anywhere(regex(formatted("^{}$", text))), sample)));
  }
  EXPECT_FALSE(must(evaluate(anywhere(contains("ashyew")), sample)));
}

TEST(MainFilter, NeverMatchesATombstone) {
  for (const FilterSpec& spec : {contains(""), regex(".*"), jsonpath("$")}) {
    EXPECT_FALSE(finds(spec, std::nullopt));
  }
  EXPECT_TRUE(finds(contains(""), ""));
  EXPECT_TRUE(must(evaluate(anywhere(contains("oak")), {.key = "oak"})));
}

TEST(MainFilter, FindsWhatJsonWritesWithEscapes) {
  const std::string stored = R"({"dish":"cr\u00e8me","at":"a\/b","face":"\ud83d\ude00\ud83d"})";
  for (const FilterSpec& spec :
       {contains("crème"), contains("CRÈME"), contains("a/b"), contains("😀\uFFFD"), regex("cr.me"),
        contains("cr\\u00e8me"), regex(R"(a\\/b)"), where("value contains crème"),
        where("value matches a/b")}) {
    EXPECT_TRUE(finds(spec, stored));
  }
  EXPECT_FALSE(finds(contains("è"), R"({"a":"\\u00e8"})"));
  EXPECT_FALSE(finds(contains("è"), R"(not JSON \u00e8)"));
}

TEST(MainFilter, FindsJsonInsideAJsonStringAtAnyDepth) {
  std::string stored = R"({"city":"Troms\u00f8","at":"a\/b","face":"\ud83d\ude00"})";
  for (int depth = 1; depth <= 5; ++depth) {
    std::string outer = R"({"body":)";
    json::append_string(outer, stored);
    stored = outer + "}";
    for (const FilterSpec& spec :
         {contains("TROMSØ"), contains(R"("city":"Tromsø")"), contains(R"("Troms\u00f8")"),
          contains("😀"), regex("s.\",\"at\":\"a/b"), where("value contains Tromsø"),
          where("$.body contains Tromsø"), where("$ matches Troms[ø]")}) {
      EXPECT_TRUE(finds(spec, stored)) << stored;
    }
    EXPECT_TRUE(must(evaluate(where("header:h contains ø"), {.headers = {{"h", stored}}})));
    EXPECT_THAT(must(CompiledFilter::compile(contains("Tromsø"))).highlights(stored),
                ElementsAre(Span{stored.find("Troms"), stored.find("00f8") + 4}));
  }
  EXPECT_TRUE(finds(contains("Tromsø"), R"(INFO 5" pipe to {"city":"Troms\u00f8)"));
  EXPECT_FALSE(finds(regex("\\n"), R"({"a":"\"q\"","path":"C:\\new"})"));
}

TEST(BatchSearch, APassOverTheBatchAgreesWithASearchOfEachPart) {
  const std::string pieces[] = {
      "\\", "u", "/", "%", "O", "a", "k", "oa", "\xc3", "\u212a", std::string(90, 'x')};
  const text::FoldedSearch literals[] = {text::FoldedSearch("oak"), text::FoldedSearch("ka")};
  test::Dice dice(5);
  BatchSearch finder;
  std::string batch;
  int found = 0;
  for (int round = 0; round < 200; ++round) {
    batch = dice.text(pieces, 1, 200);
    finder.start(batch);
    for (std::size_t at = 0; at < batch.size(); at += dice.below(40)) {
      if (dice.one_in(30)) at = dice.below(at + 1);
      const Bytes part = Bytes(batch).substr(at, dice.below(60));
      const text::FoldedSearch& literal = dice.pick(literals);
      ASSERT_EQ(finder.may_hold(part, literal), literal.found_in(part) || may_escape_ascii(part))
          << part;
      found += literal.found_in(part) ? 1 : 0;
    }
  }
  EXPECT_GT(found, 200);
  EXPECT_TRUE(finder.may_hold("\\u006fak", literals[0]));
}

TEST(MainFilter, SearchesTheDecodedText) {
  const serde::Serdes serdes{.key = serde::find("hex"), .value = serde::find("int32")};
  const Sample sample{.key = "\xCA\xFE", .value = "\xFF\xFF\xFF\xF9"};
  EXPECT_TRUE(must(evaluate(contains("-7"), sample, serdes)));
  EXPECT_TRUE(must(evaluate(where("key = ca fe"), sample, serdes)));
  EXPECT_TRUE(must(evaluate(contains("ab"), {.value = "ab"}, serdes)));
}

TEST(MainFilter, JsonPathNeedsAnObjectOrArray) {
  EXPECT_TRUE(finds(jsonpath("lid"), R"({"lid":null})"));
  EXPECT_TRUE(finds(jsonpath("$[?(@.s=='FAILED')]"), R"({"s":"FAILED"})"));
  EXPECT_FALSE(finds(jsonpath("$[?(@.s=='FAILED')]"), R"({"s":"OK","note":"FAILED"})"));
  EXPECT_FALSE(finds(jsonpath("$"), "5"));
  EXPECT_FALSE(finds(jsonpath("$.a"), R"({"a":1)"));
  EXPECT_TRUE(finds(jsonpath("$.a"), "{\"a\":1,\"b\":\"\xFF\"}"));
}

TEST(Condition, ReadsTargetOperatorAndValue) {
  const std::string stored =
      R"json({"a":4,"a = b":"x y","exists":"'q'","l":[{"n":"]>"}],"e":""})json";
  for (const char* condition :
       {"$.a>3", "  $.a   >=   4 ", "$.a!=3", "$.a == 4", "$.a>-1", "value:a < 5", "value:$.a<=4",
        "$['a = b'] = x y", "$[\"a = b\"]='X Y'", "$.exists exists", "$.exists = \"'q'\"",
        "$.l[?(@.n == ']>')].n contains >", "$.l.length() = 1", "$.e = \"\"", "value exists",
        "$.a > '3'", "$['it\\'s ]'] missing", "$.exists contains\"q\""}) {
    EXPECT_TRUE(holds(condition, stored)) << condition;
  }
  const Sample sample{.key = R"({"id":7})", .headers = {{"a:b", "1"}, {"x = y", "2"}}};
  for (const char* condition : {"key:id=7", "key:$.id = 7", "key contains ID", "header:a:b>0",
                                "header:'x = y' = 2", "header:exists missing"}) {
    EXPECT_TRUE(must(evaluate(where(condition), sample))) << condition;
  }
}

TEST(Condition, AndJoinsConditions) {
  const std::string stored = R"({"cur":"USD","n":60})";
  for (const std::string joiner : {" and ", " AND ", " And\n", " && ", "&&", " and"}) {
    for (const std::string first : {"$.cur != EUR", "$.cur = 'USD'", "$.cur exists", "$.n>5"}) {
      EXPECT_TRUE(holds(first + joiner + "$.n > 50", stored)) << first << joiner;
      EXPECT_FALSE(holds(first + joiner + "$.n > 70", stored)) << first << joiner;
    }
  }
  EXPECT_TRUE(holds("$.cur = 'USD' and $.n = '60' and key missing", stored));
  EXPECT_FALSE(holds("$.cur != 'USD' and $.n = '60'", stored));
  EXPECT_TRUE(holds("$[?(@.n > 1 && @.n < 99)] exists and $.n = 60", stored));
}

TEST(Condition, QuotesKeepJoinersAsText) {
  const std::pair<const char*, const char*> cases[] = {{"'a and $.b = 1'", "a and $.b = 1"},
                                                       {"\"it's a || b\"", "it's a || b"},
                                                       {"'it''s or \"x\"'", "it's or \"x\""},
                                                       {"OR", "or"},
                                                       {"sand orb", "sand orb"},
                                                       {"R&D, a|b", "R&D, a|b"},
                                                       {"\"id\":5", "\"id\":5"},
                                                       {"\"\"a\"\"", "\"a\""}};
  for (const auto& [spelled, value] : cases) {
    EXPECT_TRUE(holds(formatted("value = {}", spelled), value)) << spelled;
    EXPECT_TRUE(holds(formatted("value = {} and key missing", spelled), value)) << spelled;
  }
}

TEST(Condition, NoOtherWayOfJoiningIsTakenForText) {
  for (const char* condition : {"$.a != 1 or $.b = 2",
                                "$.a != 1 OR 2",
                                "$.a!=1||$.b=2",
                                "$.a != '1' or $.b = '2'",
                                "$.a != 1 and b = 2",
                                "$.a != salt and pepper",
                                "$.a != 1 and",
                                "$.a != 1 and ($.b = 2)",
                                "$.a != 1 and not $.b exists",
                                "$.a != 1 & $.b = 2",
                                "$.a!=1&$.b=2",
                                "$.a != 1 | key = 2",
                                "$.a != 1, $.b = 2",
                                "$.a != 1; header:h exists",
                                "$.a != 1 $.b = 2",
                                "$.a != '1' $.b = '2'",
                                "$.a != 1 xor $.b = 2",
                                "$.a != and $.b = 2",
                                "$.a != && $.b = 2",
                                "$.a and $.b missing",
                                "$.a&&$.b missing",
                                "header:a&&header:b missing",
                                "$.a exists or $.b exists"}) {
    EXPECT_FALSE(CompiledFilter::compile(where(condition))) << condition;
  }
  EXPECT_THAT(refusal(CompiledFilter::compile(where("$.a = 1 or $.b = 2"))),
              AllOf(HasSubstr("matches"), HasSubstr("JSONPath"), HasSubstr("quotes")));
}

TEST(Condition, TakesNullAndSemicolonsAsTextWhereThatIsMeant) {
  EXPECT_TRUE(holds("value contains null", "a null"));
  EXPECT_TRUE(holds("value = 'a;'", "a;"));
  EXPECT_TRUE(holds("value = a;b", "a;b"));
}

TEST(Condition, CanBeSpelledAsOne) {
  const std::pair<const char*, const char*> cases[] = {
      {"a and $.b = 1", "a and $.b = 1"},
      {"'a' or 'b'", "a' or 'b"},
      {"'it''s'", "it''s"},
      {"say \"it's\" && go ", "say \"it's\" && go"},
      {"1, key = 2", "1, key = 2"},
      {"'a and b'", "a and b"}};
  for (const auto& [spelled, value] : cases) {
    EXPECT_TRUE(holds(as_one_condition(formatted(" value = {}", spelled)), value)) << spelled;
  }
  for (const char* text :
       {"$.a > 3", "$.a = 'a and b'", "$.a exists and", "nonsense", "$.a = null", "$.a = b;"})
    EXPECT_EQ(as_one_condition(text), text);
}

TEST(Condition, RefusalsGiveTheNumberAndNotTheText) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "start with value"},
      {"secret = 1", "start with value"},
      {"header: = secret", "name the header"},
      {"header = secret", "name the header"},
      {"header:'secret = 1", "closing quote"},
      {"header:secret word = 1", "operators"},
      {"key: = secret", "give a path"},
      {"$.secret", "operators"},
      {"$.secret like 1", "operators"},
      {"$.secret => 1", "operators"},
      {"secret=1", "has $. before it"},
      {"timestamp > secret", "--from and --to"},
      {"$.secret <> 1", "write !="},
      {"$.secret IS NULL", "write missing"},
      {"key is not null", "write exists"},
      {"$.secret like 'secret%'", "write contains"},
      {"$.secret in (1, 2)", "write a pattern"},
      {"$.secret = null", "write missing"},
      {"$.secret == NULL and key exists", "write missing"},
      {"key exists and $.secret != null", "write exists"},
      {"$.secret = secret;", "semicolon"},
      {"$.secret =", "enter something to compare against"},
      {"$.secret exists secret", "compare nothing"},
      {"$.secret = secret and secret", "another condition"},
      {"$.secret = secret or secret", "cannot be joined"},
      {"$.secret > secret", "needs a number"},
      {"$.secret > 2026-12-30", "to order text or dates, use a JSONPath"},
      {"$.secret = “secret”", "curly quotes"},
      {"$.secret matches secret(", "position"},
      {"$.secret[ = 1", "position"},
      {"$.secret =~ /secret/", "=~"},
      {"$[?(@.secret =~ /secret/)] exists", "=~"},
  };
  for (const auto& [condition, reason] : cases) {
    EXPECT_THAT(refusal(CompiledFilter::compile({.conditions = {"key exists", condition}})),
                AllOf(StartsWith("condition 2: "), HasSubstr(reason), Not(HasSubstr("secret"))))
        << condition;
  }
}

TEST(Condition, EveryOperatorInTheTableIsParsedAndListed) {
  const std::string listed = refusal(parse_conditions("$.a no-such-operator 1"));
  for (const Operator* const op : all_operators()) {
    const std::string text = formatted("$.a {}{}", op->name, op->takes_operand ? " 1" : "");
    EXPECT_EQ(must(parse_conditions(text)).front().op, op) << text;
    EXPECT_THAT(listed, HasSubstr(formatted(" {}", op->name)));
  }
}

TEST(CompiledFilter, RefusesWhatItCannotRun) {
  FilterSpec spec{.conditions = std::vector<std::string>(max_conditions, "key exists")};
  EXPECT_TRUE(CompiledFilter::compile(spec).has_value());
  spec.conditions.emplace_back("key exists");
  EXPECT_THAT(refusal(CompiledFilter::compile(spec)), HasSubstr("at most 64"));
  EXPECT_THAT(refusal(CompiledFilter::compile(where(join(spec.conditions, " and ")))),
              HasSubstr("at most 64"));
  EXPECT_THAT(refusal(CompiledFilter::compile(anywhere(jsonpath("$.a")))),
              HasSubstr("Contains or Regex"));
  EXPECT_THAT(refusal(CompiledFilter::compile(regex("secret("))), Not(HasSubstr("secret")));
}

TEST(CompiledFilter, NamesTheMemberOfEachPredicateAndRefusal) {
  FilterSpec spec = contains("oak");
  spec.conditions = {"key exists", "$.a = 1 and $.b = 2"};
  const CompiledFilter filter = must(CompiledFilter::compile(spec));
  std::vector<std::string> members;
  for (const Predicate& each : filter.tests()) members.push_back(each.member);
  EXPECT_THAT(members, ElementsAre("filter", "conditions[0]", "conditions[1]", "conditions[1]"));

  const std::vector<std::string> many(max_conditions + 1, "key exists");
  const std::pair<FilterSpec, std::string_view> cases[] = {
      {regex("("), "filter"},
      {anywhere(where("key exists")), "filter"},
      {FilterSpec{.conditions = {"key exists", "key"}}, "conditions[1]"},
      {where(join(many, " and ")), "conditions[0]"},
      {FilterSpec{.conditions = many}, "conditions"}};
  for (const auto& [refused, member] : cases)
    EXPECT_EQ(CompiledFilter::compile(refused).error().field(ErrorField::Member), member);
}

TEST(Condition, TextComparisonsIgnoreCase) {
  const std::string stored = R"({"s":"Cr\u00e8me","b":true})";
  EXPECT_TRUE(holds("$.s = CRÈME", stored));
  EXPECT_FALSE(holds("$.s != CRÈME", stored));
  EXPECT_FALSE(holds("$.s = CRÈM", stored));
  EXPECT_TRUE(holds("$.s matches ^cr.me$", stored));
  EXPECT_FALSE(holds("$.s matches (?-i)^c", stored));
  EXPECT_TRUE(holds("$.b = TRUE", stored));
  EXPECT_TRUE(holds(R"(value = ["È"])", R"(["\u00e8"])"));
  EXPECT_FALSE(holds(R"(value != ["È"])", R"(["\u00e8"])"));
}

TEST(Condition, NumbersCompareExactly) {
  EXPECT_TRUE(holds("$.n = 9007199254740993", R"({"n":9007199254740993})"));
  EXPECT_FALSE(holds("$.n = 9007199254740993", R"({"n":9007199254740992})"));
  EXPECT_TRUE(holds("$.n > 0.1", R"({"n":0.10000000000000000000001})"));
  for (const char* stored : {R"({"n":5.0})", R"({"n":"5"})", R"({"n":0.5e1})"}) {
    for (const char* condition : {"$.n = 5", "$.n >= 5", "$.n <= 5", "$.n > 4.9", "$.n < 1e1"}) {
      EXPECT_TRUE(holds(condition, stored)) << condition << stored;
    }
    for (const char* condition : {"$.n != 5", "$.n > 5", "$.n < 5"}) {
      EXPECT_FALSE(holds(condition, stored)) << condition << stored;
    }
  }
  for (const char* stored : {R"({"n":"many"})", R"({"n":true})", R"({"n":[5]})"}) {
    EXPECT_FALSE(holds("$.n > 0", stored));
    EXPECT_TRUE(holds("$.n != 5", stored));
  }
  EXPECT_TRUE(holds("value > 3", "5\n"));
}

TEST(Condition, DigitsThatAreTextEqualOnlyTheSameText) {
  const auto equal = [](const std::string& target, const std::string& operand, const Sample& sample,
                        const serde::Serdes& serdes = {}) {
    const bool same = must(evaluate(where(target + " = " + operand), sample, serdes));
    EXPECT_NE(must(evaluate(where(target + " != " + operand), sample, serdes)), same);
    return same;
  };
  for (const std::string text : {"007", "7", "7e0", "7.0"}) {
    const Sample sample{
        .key = text, .value = formatted(R"({{"id":"{}"}})", text), .headers = {{"id", text}}};
    for (const char* target : {"$.id", "key", "header:id"}) {
      EXPECT_EQ(equal(target, "007", sample), text == "007") << target << text;
      EXPECT_EQ(equal(target, "7", sample), text == "7") << target << text;
    }
    EXPECT_TRUE(equal("$.id", text, {.value = R"({"id":7})"}));
    for (const char* name : {"int64", "double", "msgpack"}) {
      schema::Warnings none;
      const serde::SerdePtr serde = serde::find(name);
      EXPECT_TRUE(equal("key", text, {.key = must(serde->encode("7", none))}, {.key = serde}));
    }
    EXPECT_EQ(equal("key", text,
                    {.key = "\xA1"
                            "7"},
                    {.key = serde::find("msgpack")}),
              text == "7");
  }
  EXPECT_FALSE(equal("key", "7", {.key = "\x07"}, {.key = serde::find("hex")}));
}

TEST(Condition, OnlyMissingHoldsWithoutAValue) {
  using Value = std::optional<std::string>;
  for (const Value& stored : {Value(R"({"a":null})"), Value("{}"), Value("a"), Value()}) {
    EXPECT_TRUE(holds("$.a missing", stored));
    for (const char* rest : {"exists", "= 'null'", "!= x", "contains ''", "matches .*", "< 1"}) {
      EXPECT_FALSE(holds(formatted("$.a {}", rest), stored)) << rest;
    }
  }
  EXPECT_TRUE(holds("value missing", std::nullopt));
  EXPECT_FALSE(holds("value != x", std::nullopt));
  EXPECT_TRUE(holds("value exists", ""));
  EXPECT_TRUE(holds("value = 'null'", "null"));
}

TEST(Condition, HoldsForAnySelectedValue) {
  const std::string stored = R"({"items":[{"sku":null},{"sku":"a"},{"sku":"b"}]})";
  EXPECT_TRUE(holds("$.items[*].sku = b", stored));
  EXPECT_TRUE(holds("$.items[*].sku != b", stored));
  EXPECT_FALSE(holds("$.items[*].sku = c", stored));
  EXPECT_FALSE(holds("$.items[*].sku missing", stored));
}

TEST(Condition, ReadsAContainerAsCompactJson) {
  const std::string stored = R"({"t": [ "\u00e8", 1 ]})";
  EXPECT_TRUE(holds(R"($.t = ["è",1])", stored));
  EXPECT_TRUE(holds("$.t contains È", stored));
}

TEST(Condition, AnyRepeatedHeaderWillDo) {
  const Sample sample{.headers = {{"hop", "a"}, {"hop", {}}, {"hop", "5"}, {"nil", {}}}};
  for (const char* condition : {"header:hop = A", "header:hop != a", "header:hop > 4",
                                "header:hop exists", "header:Hop missing", "header:nil missing"}) {
    EXPECT_TRUE(must(evaluate(where(condition), sample))) << condition;
  }
  for (const char* condition : {"header:hop missing", "header:HOP = a", "header:nil != a"}) {
    EXPECT_FALSE(must(evaluate(where(condition), sample))) << condition;
  }
}

TEST(CompiledFilter, ARecordPastALimitIsAnError) {
  const std::string slow = std::string(40, 'a') + "!";
  EXPECT_THAT(refusal(evaluate(regex("(a+)+$"), {.value = slow})), HasSubstr("took too long"));
  EXPECT_THAT(
      refusal(evaluate(where("$[*] matches (a+)+$"), {.value = "[\"" + slow + "\",\"b\"]"})),
      AllOf(StartsWith("condition 1: "), HasSubstr("took too long")));
  const Sample deep{.value = std::string(1025, '[') + std::string(1025, ']')};
  EXPECT_EQ(evaluate(jsonpath("$[0]"), deep).error().fault, Fault::Limit);
  EXPECT_EQ(evaluate(where("$.a missing"), deep).error().fault, Fault::Limit);
  EXPECT_TRUE(must(evaluate(contains("[]"), deep)));
}

TEST(CompiledFilter, ARecordPastALimitIsRuledOutWhenItLacksRequiredText) {
  const std::string deep = std::string(1025, '[') + std::string(1025, ']');
  EXPECT_FALSE(must(evaluate(jsonpath("$.lid"), {.value = deep})));
  EXPECT_FALSE(evaluate(jsonpath("$.lid"), {.value = R"({"l\u0069d":)" + deep + "}"}).has_value());
}

TEST(CompiledFilter, AFailedTestSettlesARecordWhateverItsCost) {
  FilterSpec spec = regex("(a+)+$");
  spec.conditions = {"key:$.id = 1"};
  const std::string slow = std::string(40, 'a') + "!";
  EXPECT_FALSE(must(evaluate(spec, {.key = R"({"id":2})", .value = slow})));
  EXPECT_FALSE(evaluate(spec, {.key = R"({"id":1})", .value = slow}).has_value());
}

TEST(CompiledFilter, ACheapTestSparesTheDecode) {
  Matcher matcher(must(CompiledFilter::compile({.conditions = {"$.a = 1", "header:h exists"}})));
  const serde::Serdes serdes{.value = serde::find("int64")};
  record::RecordView record;
  record.reset({.value = "short"}, "topic", 0, serdes);
  EXPECT_FALSE(must(matcher.matches(record)));
  EXPECT_EQ(record.fallbacks(), 0);
}

TEST(CompiledFilter, HighlightsWhatTheMainFilterFinds) {
  const auto spans = [](const FilterSpec& spec, std::string_view shown) {
    return must(CompiledFilter::compile(spec)).highlights(shown);
  };
  EXPECT_THAT(spans(contains("è"), R"(È \u00e8 e)"), ElementsAre(Span{0, 2}, Span{3, 9}));
  EXPECT_THAT(spans(regex("\\d*"), "é12 3"), ElementsAre(Span{2, 4}, Span{5, 6}));
  EXPECT_THAT(spans(regex("\\w+@"), "a bc@\\n"), ElementsAre(Span{2, 5}));
  EXPECT_THAT(spans(contains(""), "abc"), IsEmpty());
  EXPECT_THAT(spans(where("value contains a"), "abc"), IsEmpty());
}

}  // namespace
}  // namespace sluice::filter
