#include "engine/produce/produce.h"

#include <gmock/gmock.h>

#include "engine/produce/writing_support.h"
#include "formats/serde/built_in.h"
#include "support/expect.h"

namespace sluice::produce {
namespace {

using namespace std::string_literals;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;

using test::run;
using test::Written;

EncoderSettings writing(const std::string& name, bool chosen = true) {
  return {[name] { return serde::find(name); }, chosen};
}

WriteRequest typed(std::string_view value, std::uint64_t times,
                   const std::string& serde = "string") {
  return {.records = TypedRecords{must(Template::parse(value)), times}, .values = writing(serde)};
}

Written run_json(const std::string& lines, const EncoderSettings& values = {},
                 bool rewinds = true) {
  test::StringFeed feed(lines, 7, rewinds);
  return run({.records = StreamedRecords{&feed, json_input}, .values = values});
}

std::string expanded(std::string_view text, Variables variables = {}) {
  variables.advance();
  std::string scratch;
  return std::string(must(Template::parse(text)).expand(variables, scratch));
}

TEST(Template, ExpandsVariables) {
  EXPECT_EQ(expanded("$a {b} $${counter} ${counter}$ ${random:-3:-3}"), "$a {b} ${counter} 1$ -3");
  EXPECT_THAT(expanded("${uuid}"),
              MatchesRegex("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"));
  EXPECT_NE(expanded("${uuid}"), expanded("${uuid}"));
  const std::string times = expanded("${timestamp} ${now}");
  EXPECT_EQ(must(parse_time(times.substr(14), 0)), std::stoll(times));
}

TEST(Template, GivesTheSameNumbersFromACopy) {
  const Variables start;
  constexpr auto text = "${uuid} ${random:-9223372036854775808:9223372036854775807}";
  EXPECT_EQ(expanded(text, start), expanded(text, start));
}

TEST(Template, RefusesWithoutRepeatingTheText) {
  for (const auto* text : {"${zq}", "${zq", "${}", "${random:zq:1}", "${random:2:1}", "${random}"})
    EXPECT_THAT(test::refusal(Template::parse(text)), testing::Not(HasSubstr("zq")));
}

TEST(Write, ExpandsVariablesBeforeTheSerde) {
  WriteRequest request = typed("${counter}", 2, "int32");
  request.key = must(Template::parse("k${counter}"));
  request.headers = {{"n", must(Template::parse("${counter}"))}, {"none", std::nullopt}};
  EXPECT_THAT(run(request).sent, ElementsAre("k1|\0\0\0\1|n=1|none=~"s, "k2|\0\0\0\2|n=2|none=~"s));
}

TEST(Write, ChecksEveryRepetitionFirst) {
  const Written odd = run(typed("0${counter}", 10, "hex"));
  EXPECT_THAT(odd.error, testing::StartsWith("record 10: value: "));
  EXPECT_THAT(odd.sent, IsEmpty());
  const Written large = run(typed("1234567${counter}", 20));
  EXPECT_EQ(large.error, "record 10: too large");
  EXPECT_THAT(large.sent, IsEmpty());
}

TEST(Write, ChecksAFileWholeAndStopsAStreamAtItsBadLine) {
  const std::string lines = "{\"value\":1}\n\n{\"value\":123456789}\n{\"value\":3}\n";
  const Written file = run_json(lines);
  const Written stream = run_json(lines, {}, false);
  EXPECT_EQ(file.error, "line 3: too large");
  EXPECT_THAT(file.sent, IsEmpty());
  EXPECT_EQ(stream.error, file.error);
  EXPECT_THAT(stream.sent, ElementsAre("~|1"));
}

TEST(Write, AsksForASerdeOnlyWhenThereIsText) {
  const EncoderSettings missing{[] { return fail(Fault::NotFound, "no subject"); }};
  EXPECT_THAT(run_json("{\"value\":null}\n{\"valueBase64\":\"/w==\"}", missing).sent,
              ElementsAre("~|~", "~|\xFF"));
  EXPECT_EQ(run_json(R"({"value":""})", missing).error, "line 1: no subject");
}

TEST(Write, UsesTheSerdeThatReadALineUnlessOneIsChosen) {
  const std::string hex = R"({"value":"41 42","valueSerde":"hex"})";
  EXPECT_THAT(run_json(hex).sent, ElementsAre("~|AB"));
  EXPECT_THAT(run_json(hex, writing("msgpack", false)).sent, ElementsAre("~|AB"));
  EXPECT_THAT(run_json(hex, writing("string")).sent, ElementsAre("~|41 42"));

  const std::string avro = R"({"value":[1],"valueSerde":"registry"})";
  EXPECT_THAT(run_json(avro).error, HasSubstr("--value-subject"));
  EXPECT_THAT(run_json(avro, writing("msgpack", false)).sent, ElementsAre("~|\x91\x01"));
}

TEST(Write, SendsAFallbackAsItWasStored) {
  const Written written =
      run_json(R"({"value":"12","valueSerde":"string","notes":["value: short"]})"
               "\n"
               R"({"value":"12","valueSerde":"string","notes":["key: short"]})",
               writing("int32"));
  EXPECT_THAT(written.sent, ElementsAre("~|12", "~|\0\0\0\x0C"s));
  EXPECT_THAT(written.warnings, ElementsAre(HasSubstr("skipped the serde")));
}

TEST(Write, RefusesATimeInSeconds) {
  EXPECT_THAT(run_json(R"({"value":1,"timestamp":1760000000})").error,
              HasSubstr("not seconds or dates; --keep-timestamps"));
  for (const auto* line : {R"({"format":1,"key":null,"value":"","timestamp":5})",
                           R"({"value":1,"timestamp":5,"partition":0,"offset":0})",
                           R"({"value":1,"timestamp":-1,"partition":-1})"})
    EXPECT_EQ(run_json(line).sent.size(), 1);
}

TEST(Write, RefusesWhatWouldArriveChanged) {
  EXPECT_THAT(run_json(R"({"value":1,"timestamp":-2})").error,
              HasSubstr("line 1: the timestamp is before 1970"));
  EXPECT_THAT(run_json(R"({"value":["\ud800"]})", writing("msgpack")).error,
              HasSubstr("lone surrogate"));
}

TEST(Write, NamesTheFirstLineThatItDidNotTake) {
  const std::string rows = "value\na\n\"b\nc\"\n";
  test::StringFeed feed(rows + "d\n", rows.size(), false);
  test::ListProducer producer;
  const WriteOutcome outcome = write({.records = StreamedRecords{&feed, csv_input}}, producer,
                                     {.cancelled = [&] { return !producer.sent.empty(); }});
  EXPECT_EQ(outcome.deliveries.acknowledged, 2);
  EXPECT_EQ(outcome.deliveries.first_missing, 5);
}

TEST(Write, WarnsWhenTextHasLostBytes) {
  EXPECT_THAT(run_json(R"({"value":"1","valueSerde":"int32","valueSize":4})").warnings, IsEmpty());
  EXPECT_THAT(run_json(R"({"value":"1","valueSerde":"int32","valueSize":9})").warnings,
              ElementsAre(HasSubstr("valueSize")));
}

}  // namespace
}  // namespace sluice::produce
