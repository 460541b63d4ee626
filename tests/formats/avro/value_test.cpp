#include <gmock/gmock.h>

#include "base/text/dice.h"
#include "formats/avro/support.h"

namespace sluice::avro {
namespace {

using schema::Unions;
using test::must;
using test::refusal;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string uuid = fixed(16, R"(,"logicalType":"uuid")");
const std::string duration = fixed(12, R"(,"logicalType":"duration")");
const std::string big_decimal = logical("bytes", "big-decimal");
const std::string millis = logical("long", "timestamp-millis");
const std::string nanos = logical("long", "timestamp-nanos");
const std::string date = logical("int", "date");
constexpr const char* least_long = "FF FF FF FF FF FF FF FF FF 01";
constexpr const char* most_long = "FE FF FF FF FF FF FF FF FF 01";

TEST(Values, ShowAndWriteBack) {
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {R"("null")", "", "null"},
      {R"("boolean")", "01", "true"},
      {R"("int")", "FF FF FF FF 0F", "-2147483648"},
      {R"("long")", most_long, "9223372036854775807"},
      {R"("float")", "CD CC CC 3D", "0.1"},
      {R"("float")", "01 00 00 00", "1e-45"},
      {R"("float")", "00 00 80 FF", R"("-Infinity")"},
      {R"("double")", "00 00 00 00 00 00 00 80", "-0.0"},
      {R"("double")", "00 00 00 00 00 00 F8 7F", R"("NaN")"},
      {R"("string")", "08 C3 A8 22 0A", R"("è\"\n")"},
      {R"("bytes")", "08 00 41 85 FF", R"("\u0000A\u0085ÿ")"},
      {fixed(0), "", R"("")"},
      {R"({"type":"array","items":"int"})", "00", "[]"},
      {R"({"type":"map","values":"null"})", "04 02 61 00 00", R"({"a":null,"":null})"},
      {record_of(""), "", "{}"},
      {"[\"null\"," + decimal(6, 2) + "]", "02 04 FB 4B", "-12.05"},
      {decimal(6, 2), "02 00", "0.00"},
      {decimal(6, 4), "02 80", "-0.0128"},
      {decimal(6, 0), "04 00 80", "128"},
      {decimal(99, 99), "02 07", "7e-99"},
      {decimal(30, 1), "12 FF 00 00 00 00 00 00 00 00", "-1844674407370955161.6"},
      {fixed(4, R"(,"logicalType":"decimal","precision":9,"scale":2)"), "FF FF FB 4B", "-12.05"},
      {big_decimal, "08 04 04 E2 06", "1.250"},
      {big_decimal, "06 02 0C 05", "12e+3"},
      {big_decimal, "0E 02 01 FF FF FF FF 0F", "1e+2147483648"},
      {date, "01", R"("1969-12-31")"},
      {date, "C0 82 E6 02", R"("9999-12-31")"},
      {date, "C2 82 E6 02", "2932897"},
      {date, "CF EA 57", R"("0000-01-01")"},
      {date, "D1 EA 57", "-719529"},
      {logical("int", "time-millis"), "FE EF B2 52", R"("23:59:59.999")"},
      {logical("int", "time-millis"), "80 F0 B2 52", "86400000"},
      {logical("long", "time-micros"), "02", R"("00:00:00.000001")"},
      {logical("long", "time-micros"), "01", "-1"},
      {millis, "01", R"("1969-12-31T23:59:59.999Z")"},
      {millis, least_long, "-9223372036854775808"},
      {logical("long", "timestamp-micros"), "00", R"("1970-01-01T00:00:00.000000Z")"},
      {nanos, least_long, R"("1677-09-21T00:12:43.145224192Z")"},
      {nanos, most_long, R"("2262-04-11T23:47:16.854775807Z")"},
      {logical("long", "local-timestamp-millis"), "02", R"("1970-01-01T00:00:00.001")"},
      {logical("long", "local-timestamp-micros"), most_long, "9223372036854775807"},
      {logical("long", "local-timestamp-nanos"), "02", R"("1970-01-01T00:00:00.000000001")"},
      {uuid, "00 11 22 33 44 55 66 77 88 99 AA BB CC DD EE FF",
       R"("00112233-4455-6677-8899-aabbccddeeff")"},
      {duration, "0E 00 00 00 03 00 00 00 FF FF FF FF", R"("P14M3DT4294967.295S")"},
  };
  for (const auto& [schema, hex, text] : cases) {
    const auto codec = codec_of(schema);
    const Shown shown = read(codec, bytes_of(hex));
    EXPECT_EQ(shown.text, text) << schema;
    EXPECT_EQ(shown.note, "") << schema;
    EXPECT_EQ(must(write(codec, text)), bytes_of(hex)) << schema << " " << text;
  }
}

TEST(Values, OtherSpellingsAreTaken) {
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {R"("int")", "2.0", "2"},
      {R"("long")", "-9.223372036854775808e18", "-9223372036854775808"},
      {R"("int")", "0e99999999999999999999", "0"},
      {R"("double")", "2", "2.0"},
      {R"("float")", "-1e-99", "-0.0"},
      {decimal(6, 2), "1.5000", "1.50"},
      {decimal(6, 2), "-1e3", "-1000.00"},
      {decimal(6, 2), R"("12.05")", "12.05"},
      {decimal(6, 2), R"("ûK")", "-12.05"},
      {date, "1", R"("1970-01-02")"},
      {logical("int", "time-millis"), R"("08:53")", R"("08:53:00.000")"},
      {millis, "1760000000119", R"("2025-10-09T08:53:20.119Z")"},
      {millis, R"("2025-10-09 10:53:20.5+02:00")", R"("2025-10-09T08:53:20.500Z")"},
      {millis, R"("2025-10-09T08:53:20.119000-0130")", R"("2025-10-09T10:23:20.119Z")"},
      {uuid, R"("00112233-4455-6677-8899-AABBCCDDEEFF")",
       R"("00112233-4455-6677-8899-aabbccddeeff")"},
      {uuid, R"("ÿaaaaaaaaaaaaaaa")", R"("ff616161-6161-6161-6161-616161616161")"},
      {duration, R"("P1Y2M1W1DT1H1M1.5S")", R"("P14M8DT3661.500S")"},
      {duration, R"("PT5M")", R"("P0M0DT300.000S")"},
  };
  for (const auto& [schema, typed, shown] : cases) {
    EXPECT_EQ(rewritten(codec_of(schema), typed), shown);
  }
}

TEST(Values, WhatATypeCannotHoldExactlyIsRefused) {
  const std::tuple<std::string, std::vector<std::string>, const char*> cases[] = {
      {R"("null")", {"0"}, "null"},
      {R"("boolean")", {"1", R"("true")"}, "a boolean"},
      {R"("int")", {"2147483648", "-2147483649", "1.5", R"("1")", "null"}, "a 32-bit integer"},
      {R"("long")", {"9223372036854775808", "1e19", "1e99999999999", "1e-1"}, "a 64-bit integer"},
      {R"("float")", {"1e39", "-1e39", R"("nan")"}, "a number that a float can hold"},
      {R"("string")", {"1", "[]", "{}"}, "a string"},
      {R"("bytes")", {R"("Ā")"}, "a string of characters up to U+00FF"},
      {fixed(2), {R"("a")", R"("abc")"}, "a string of 2 characters up to U+00FF"},
      {R"({"type":"enum","name":"E","symbols":["A","B","C"]})",
       {R"("a")", "0"},
       "a symbol of E (A, B or C)"},
      {decimal(6, 2),
       {"10000", "0.001", "1e999999999999", R"("12,05")", R"("")"},
       "a decimal of at most 4 digits before the point and 2 after it"},
      {big_decimal, {"1e-2147483648", std::string(2500, '9'), R"("ÿ")"}, "a decimal"},
      {date, {R"("2025-02-29")", R"("2025-1-01")", R"("")"}, "a date such as 2025-10-09"},
      {logical("int", "time-millis"),
       {R"("24:00")", R"("08:53:60")", R"("08:53:20.")", R"("08:53 ")", R"("08:53.5")"},
       "a time such as 08:53:20.119"},
      {nanos,
       {R"("2025-10-09T08:53:20")", R"("2025-10-09T08:53:20.0000000001Z")",
        R"("2262-04-11T23:47:16.854775808Z")"},
       "a timestamp such as 2025-10-09T08:53:20.119000000Z"},
      {logical("long", "local-timestamp-millis"),
       {R"("2025-10-09T08:53:20Z")"},
       "a timestamp with no zone such as 2025-10-09T08:53:20.119"},
      {uuid, {R"("0123456789abcdef")", R"("00112233-4455-6677-8899-aabbccddee-f")"}, "a UUID"},
      {duration,
       {R"("P")", R"("P1DT")", R"("PD")", R"("P4294967296D")", R"("PT0.0001S")", R"("P1S")"},
       "a duration such as P1M2DT3.500S"},
      {R"(["null","int","string"])", {"true", "[]", "1.5"}, "null, a 32-bit integer or a string"},
  };
  for (const auto& [schema, values, wanted] : cases) {
    for (const std::string& value : values) {
      SCOPED_TRACE(formatted("{} {}", schema, value));
      EXPECT_EQ(refusal(write(codec_of(schema), value)), formatted("$: {} is required", wanted));
    }
  }
}

TEST(Values, TheLongestDecimalsAreExact) {
  const auto codec = codec_of(decimal(2465, 1000));
  const std::string number = "-" + std::string(1465, '9') + "." + test::repeated("0000000001", 100);
  EXPECT_EQ(rewritten(codec, number), number);
}

TEST(Display, StylesChooseNullsAndWrappers) {
  const auto codec = codec_of(R"({"type":"record","name":"R","namespace":"n","fields":[
    {"name":"memo","type":["null","string"]},
    {"name":"tag","type":["null","string"]},
    {"name":"all","type":{"type":"array","items":["null",{"type":"int","logicalType":"date"},
      {"type":"record","name":"Box","fields":[{"name":"lid","type":["null","int"]}]},
      {"type":"enum","name":"a.Twin","symbols":["A"]},
      {"type":"enum","name":"b.Twin","symbols":["B"]}]}},
    {"name":"last","type":["int","null"]},
    {"name":"none","type":"null"}]})");
  const std::string bytes = bytes_of("00 02 00 08 00 02 00 04 00 08 00 00 02");
  const std::pair<schema::Style, const char*> cases[] = {
      {{},
       R"({"memo":null,"tag":"","all":[null,"1970-01-01",{"lid":null},"B"],)"
       R"("last":null,"none":null})"},
      {{.hide_nulls = true}, R"({"tag":"","all":[null,"1970-01-01",{},"B"]})"},
      {{true, Unions::Short},
       R"({"tag":{"string":""},"all":[null,{"int":"1970-01-01"},{"Box":{}},{"b.Twin":"B"}]})"},
      {{false, Unions::Full},
       R"({"memo":null,"tag":{"string":""},"all":[null,{"int":"1970-01-01"},)"
       R"({"n.Box":{"lid":null}},{"b.Twin":"B"}],"last":null,"none":null})"},
  };
  for (const auto& [style, text] : cases) {
    EXPECT_EQ(read(codec, bytes, style).text, text);
    EXPECT_EQ(must(write(codec, text)), bytes) << text;
  }
}

TEST(Display, NotesSayWhatTheTextLeavesOut) {
  const auto codec = codec_of(R"("string")");
  const Shown repaired = read(codec, bytes_of("04 61 FF"));
  EXPECT_EQ(repaired.text, "\"a\uFFFD\"");
  EXPECT_THAT(repaired.note, HasSubstr("not UTF-8"));
  const Shown longer = read(codec, bytes_of("02 61 62 63"));
  EXPECT_EQ(longer.text, R"("a")");
  EXPECT_EQ(longer.note, "2 bytes after the value were not read");
}

TEST(Unions, ThePlainAndTheWrappedFormWriteTheSame) {
  const auto codec = codec_of(record_of(R"({"name":"qty","type":["null","int"]})"));
  EXPECT_EQ(must(write(codec, R"({"qty":8})")), bytes_of("02 10"));
  EXPECT_EQ(must(write(codec, R"({"qty":{"int":8}})")), bytes_of("02 10"));
}

const std::string shapes = R"([
  {"type":"record","name":"Dot","fields":[{"name":"x","type":["null","int"]}]},
  {"type":"record","name":"Line","fields":[
    {"name":"x","type":"int"},{"name":"y","type":["null","int"]}]}, "int"])";

TEST(Unions, TheBranchThatFitsBestIsChosen) {
  const std::string map = R"({"type":"map","values":"string"})";
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {R"(["double","int","long"])", "1", R"({"int":1})"},
      {R"(["double","int","long"])", "4294967296", R"({"long":4294967296})"},
      {R"(["int","float","double"])", "1.0", R"({"double":1.0})"},
      {R"(["double","string"])", R"("NaN")", R"({"string":"NaN"})"},
      {R"(["bytes","string"])", R"("a")", R"({"string":"a"})"},
      {"[\"double\"," + decimal(30, 2) + "]", "1.50", R"({"bytes":1.50})"},
      {"[\"double\"," + decimal(30, 2) + "]", "9007199254740993",
       R"({"bytes":9007199254740993.00})"},
      {"[" + decimal(6, 2) + ",\"string\"]", R"("1.50")", R"({"string":"1.50"})"},
      {"[" + date + ",\"long\"]", "5", R"({"long":5})"},
      {"[" + millis + ",\"string\"]", R"("2025-10-09T08:53Z")",
       R"({"string":"2025-10-09T08:53Z"})"},
      {"[" + map + ",\"string\"]", R"({"string":"a"})", R"({"string":"a"})"},
      {"[" + map + ",\"int\"]", R"({"int":"a"})", R"({"map":{"int":"a"}})"},
      {shapes, R"({"x":1})", R"({"Dot":{"x":{"int":1}}})"},
      {shapes, R"({"x":1,"y":2})", R"({"Line":{"x":1,"y":{"int":2}}})"},
      {shapes, R"({"Line":{"x":1}})", R"({"Line":{"x":1,"y":null}})"},
  };
  for (const auto& [schema, typed, shown] : cases) {
    EXPECT_EQ(rewritten(codec_of(schema), typed, full_style), shown);
  }
}

TEST(Unions, ARefusalComesFromTheBranchThatWasMeant) {
  const auto codec = codec_of(shapes);
  EXPECT_EQ(refusal(write(codec, R"({"int":"a"})")), "$.int: a 32-bit integer is required");
  EXPECT_EQ(refusal(write(codec, R"({"x":"a","y":1})")), "$.x: a 32-bit integer is required");
  EXPECT_THAT(refusal(write(codec, R"({"Line":{"x":1,"a":0,"b":0}})")),
              HasSubstr("$.Line.a: Line has no such field"));
}

TEST(Records, AnOmittedFieldIsNullOrItsDefault) {
  const std::pair<std::string, const char*> cases[] = {
      {R"("int","default":3)", "3"},
      {R"(["int","null"],"default":3)", "null"},
      {R"(["null","int"])", "null"},
      {R"("null")", "null"},
      {R"(["float","int"],"default":3)", "3.0"},
      {R"(["int","string"],"default":"a")", R"("a")"},
      {decimal(6, 2) + R"(,"default":"0")", "0.48"},
      {millis + R"(,"default":0)", R"("1970-01-01T00:00:00.000Z")"},
      {R"({"type":"record","name":"In","fields":[{"name":"n","type":["int","null"],"default":1}]},
          "default":{})",
       R"({"n":1})"},
  };
  for (const auto& [field, shown] : cases) {
    EXPECT_EQ(rewritten(codec_of(record_of(R"({"name":"tries","type":)" + field + "}")), "{}"),
              formatted(R"({{"tries":{}}})", shown));
  }
}

TEST(Records, ARefusalNamesTheFieldAndWritesNothing) {
  const auto codec = codec_of(record_of(R"({"name":"items","type":["null",{"type":"array","items":
    {"type":"record","name":"Item","fields":[{"name":"sku","type":"string"},
      {"name":"qty","type":"int","default":1},{"name":"lot","type":"int","default":"x"}]}}]})"));
  EXPECT_EQ(refusal(write(codec, R"({"items":[{"sku":"","lot":1},{"sku":"","lot":1},{}]})")),
            "$.items[2].sku: a string is required");
  EXPECT_EQ(refusal(write(codec, R"({"items":[{"sku":"","qty":null}]})")),
            "$.items[0].qty: a 32-bit integer is required");
  EXPECT_EQ(refusal(write(codec, R"({"items":[{"sku":""}]})")),
            "$.items[0].lot: a 32-bit integer is required, as the schema's default is not one");

  json::Parser parser;
  std::string out = "prefix";
  schema::Warnings warnings;
  const auto value = must(schema::parse_document(R"({"extra":1,"items":[{}]})", parser));
  EXPECT_FALSE(codec->encode(value, out, warnings));
  EXPECT_EQ(out, "prefix");
  EXPECT_THAT(warnings, ElementsAre());
}

TEST(Records, AnUnknownOrRepeatedFieldIsRefused) {
  const auto codec = codec_of(R"({"type":"array","items":)" + shapes + "}");
  EXPECT_THAT(test::refusal(write(codec, R"([{"x":1,"y":2},{"colour":1}])")),
              testing::MatchesRegex(R"(\$\[1\]\.colour: .* has no such field)"));
  EXPECT_EQ(test::refusal(write(codec, R"([{"x":1,"y":2,"x":3}])")),
            "$[0].x: the field is given twice");
}

TEST(Records, AStringThatIsNoUuidIsWrittenWithAWarning) {
  const auto codec = codec_of(logical("string", "uuid"));
  schema::Warnings warnings;
  must(write(codec, R"("00112233-4455-6677-8899-aabbccddeeff")", &warnings));
  EXPECT_THAT(warnings, ElementsAre());
  EXPECT_EQ(must(write(codec, R"("a")", &warnings)), bytes_of("02 61"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("not a UUID")));
}

}  // namespace
}  // namespace sluice::avro
