#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text/dice.h"
#include "formats/protobuf/support.h"

namespace sluice::protobuf {
namespace {

using test::must;
using test::refusal;
using test::repeated;
using testing::HasSubstr;
using testing::StartsWith;

const schema::CodecPtr& everything() {
  static const schema::CodecPtr codec = sample("everything");
  return codec;
}

/// What `everything` shows of one member. It always adds an `Any`.
std::string member(const std::string& name, Bytes bytes) {
  json::Projection projection;
  projection.keep({&name, 1});
  return read(everything(), bytes, projection);
}

std::string any(std::string_view type, std::string_view content) {
  return sized(1, formatted("x/{}", type)) + sized(2, content);
}

TEST(Parcel, ReadsAndWritesAsDocumented) {
  const auto parcel = indexed(R"(
    package com.storefront;
    message Parcel {
      int64 parcel_id = 1; string tracking_code = 2; State state = 3; bytes seal = 4; bool late = 5;
    }
    enum State { NEW = 0; SENT = 1; })");
  const std::string bytes = hex("00 08 B5 B8 F0 FE 2D 12 01 54 18 01 22 02 CA FE");
  const std::string text =
      R"({"parcel_id":"12345678901","tracking_code":"T","state":"SENT","seal":"yv4=","late":false})";
  EXPECT_EQ(read(parcel, bytes), text);
  EXPECT_EQ(must(write(parcel, text)), bytes);
  EXPECT_EQ(must(write(parcel, R"({"seal":"yv4","state":1,"trackingCode":"T","late":null,
                                   "parcelId":12345678901})")),
            bytes);
  EXPECT_EQ(read(parcel, must(write(parcel, "{}"))),
            R"({"parcel_id":"0","tracking_code":"","state":"NEW","seal":"","late":false})");
  EXPECT_EQ(refusal(write(parcel, R"({"colour":"red"})")),
            "$.colour: com.storefront.Parcel has no such field");
}

TEST(Decoding, FollowsTheRulesOfMerging) {
  const auto part = sample("everything", "Part");
  const std::pair<const char*, const char*> cases[] = {
      {"18 01 0A 01 61 1A 02 02 03 0A 01 62 18 04", R"({"sku":"b","sizes":[1,2,3,4]})"},
      {"12 03 0A 01 61 12 02 18 05", R"({"sku":"","inner":{"sku":"a","sizes":[5]},"sizes":[]})"},
      {"2A 01 61 20 00", R"({"sku":"","sizes":[],"flag":false})"},
      {"20 01 2A 00", R"({"sku":"","sizes":[],"word":""})"},
  };
  for (const auto& [bytes, text] : cases) EXPECT_EQ(read(part, hex(bytes)), text) << bytes;

  const std::string first = sized(53, sized(1, "a"));
  const std::string second = sized(53, hex("18 01"));
  EXPECT_EQ(member("picked_part", first + second), R"({"picked_part":{"sku":"a","sizes":[1]}})");
  EXPECT_EQ(member("picked_part", first + hex("98 03 01") + second),
            R"({"picked_part":{"sku":"","sizes":[1]}})");
  EXPECT_EQ(member("by_int", sized(42, hex("08 02 12 01 61")) + sized(42, "") +
                                 sized(42, hex("12 01 62 08 02"))),
            R"({"by_int":{"0":"","2":"b"}})");
  EXPECT_EQ(member("by_name", sized(41, "")), R"({"by_name":{"":{"sku":"","sizes":[]}}})");
}

TEST(Decoding, ShowsProto2Defaults) {
  EXPECT_EQ(read(sample("legacy"), hex("08 01 53 63 64 54 A2 06 01 78")),
            R"({"id":1,"city":"Tromsø \"N\"","mark":"/wA=","floor":"-40","ceiling":"Infinity",)"
            R"("grade":"FINE","open":true,"grades":[],"loose":[],)"
            R"("lid":{"metal":"","hole":[{"size":4}]},"[probe.sticker]":"x"})");
}

TEST(Decoding, NotesWhatItLeavesOutOrChanges) {
  const auto part = sample("everything", "Part");
  const std::string unknown = " [left out what the schema does not define, first at field ";
  EXPECT_EQ(read(part, hex("48 01 53 08 01 54")),
            R"({"sku":"","sizes":[]})" + unknown + "9 of probe.Part]");
  EXPECT_EQ(read(part, hex("08 01")), R"({"sku":"","sizes":[]})" + unknown + "1 of probe.Part]");
  EXPECT_THAT(read(part, hex("0A 02 61 FF")),
              StartsWith("{\"sku\":\"a\uFFFD\",\"sizes\":[]} [a string is not valid UTF-8"));

  const auto legacy = sample("legacy");
  EXPECT_THAT(read(legacy, ""), HasSubstr("} [a required field is missing]"));
  EXPECT_THAT(read(legacy, hex("08 01 30 05 30 09 42 02 09 03")),
              HasSubstr(R"("grade":"COARSE","open":true,"grades":["FINE"],"loose":[]})" + unknown));
  EXPECT_THAT(member("at", sized(62, hex("10 FF FF FF FF 07"))),
              StartsWith(R"({"at":{"seconds":"0","nanos":2147483647}} [a Timestamp or Duration)"));
}

TEST(Any, IsExpandedWhenItsTypeIsKnown) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "{}"},
      {any("probe.Part", hex("0A 01 61")), R"({"@type":"x/probe.Part","sku":"a","sizes":[]})"},
      {any("google.protobuf.Duration", hex("08 01")),
       R"({"@type":"x/google.protobuf.Duration","value":"1s"})"},
      {any("far.Thing", hex("CA FE")), R"({"@type":"x/far.Thing","value":"yv4="})"},
  };
  for (const auto& [stored, shown] : cases) {
    const std::string bytes = hex("18 05") + sized(61, stored);
    const std::string text = R"({"one_int32":5,"any":)" + shown + "}";
    EXPECT_THAT(member("one_int32", bytes), StartsWith(text));
    EXPECT_EQ(must(write(everything(), text)), bytes);
  }
  const auto bare = indexed(R"(import "google/protobuf/any.proto";
                               message A { google.protobuf.Any a = 1; })");
  EXPECT_EQ(read(bare, hex("00") + sized(1, any("google.protobuf.BoolValue", ""))),
            R"({"a":{"@type":"x/google.protobuf.BoolValue","value":false}})");
}

TEST(Decoding, RefusesLyingPayloadsUnderAnyProjection) {
  std::string deep;
  std::string anys;
  for (int i = 0; i < 500; ++i) {
    deep = sized(2, deep);
    anys = any("google.protobuf.Any", anys);
  }
  const std::pair<std::string, const char*> cases[] = {
      {hex("72 FF FF FF FF FF FF FF FF FF 01"), "cut short"},
      {hex("18 FF FF FF FF FF FF FF FF FF FF 01"), "cut short"},
      {hex("09 00 00"), "cut short"},
      {sized(21, hex("00 00 00")), "cut short"},
      {sized(23, hex("01 80")), "cut short"},
      {sized(53, hex("0A 05")) + hex("98 03 01"), "not a valid probe.Part: a field is cut short"},
      {sized(61, any("probe.Part", hex("0A 05"))), "cut short"},
      {hex("00 00"), "tag is not valid"},
      {hex("0F"), "tag is not valid"},
      {hex("0B 14"), "tag is not valid"},
      {sized(17, deep), "nested more than 100 deep"},
      {sized(61, anys), "nested more than 100 deep"},
      {repeated("\x0B", 100'000), "nested more than 100 deep"},
  };
  for (const auto& [bytes, cause] : cases) {
    for (const std::string& answer : {read(everything(), bytes), member("shade", bytes)}) {
      EXPECT_THAT(answer, StartsWith("- [not a valid "));
      EXPECT_THAT(answer, HasSubstr(cause));
    }
  }
}

TEST(Decoding, RefusesFewBytesThatStandForEndlessDefaults) {
  const std::string schema =
      formatted(R"(message A {{ repeated A a = 1; optional string b = 2 [default = "{}"]; }})",
                repeated("b", 100'000));
  const auto codec = must(compile_indexed({"", schema}));
  const std::string bytes = hex("00") + repeated(sized(1, ""), 100'000);
  EXPECT_THAT(read(codec, bytes), HasSubstr("too large"));
  EXPECT_THAT(read(codec, bytes, json::Projection()), HasSubstr("too large"));
}

TEST(Encoding, TakesEverySpellingOfAValue) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"one_int32", "-1.50e2", "-150"},
      {"one_int32", R"("7")", "7"},
      {"one_uint64", "18446744073709551615", R"("18446744073709551615")"},
      {"one_sint64", "-9223372036854775808", R"("-9223372036854775808")"},
      {"one_double", R"("-Infinity")", R"("-Infinity")"},
      {"one_double", "-0.0", "-0.0"},
      {"one_float", "1e-60", "0.0"},
      {"one_float", "3.4028235e38", "3.4028235e+38"},
      {"one_bool", R"("true")", "true"},
      {"one_bytes", R"("_w")", R"("/w==")"},
      {"shade", R"("PALE")", R"("LIGHT")"},
      {"shade", "-2", R"("BELOW")"},
      {"shade", "99", "99"},
      {"at", R"("1970-01-01T01:00:00.25+01:30")", R"("1969-12-31T23:30:00.250Z")"},
      {"at", R"("0001-01-01T00:00:00.000000001Z")", R"("0001-01-01T00:00:00.000000001Z")"},
      {"span", R"("-0.0015s")", R"("-0.001500s")"},
      {"value", "null", "null"},
      {"document", R"({"a":[1,null,{"b":"c"}]})", R"({"a":[1.0,null,{"b":"c"}]})"},
      {"boxed_long", "0", R"("0")"},
  };
  for (const auto& [name, typed, shown] : cases) {
    const std::string bytes = must(write(everything(), formatted("{{\"{}\":{}}}", name, typed)));
    EXPECT_EQ(member(name, bytes), formatted("{{\"{}\":{}}}", name, shown));
  }
}

TEST(Encoding, NamesTheFieldAndNoValue) {
  const std::pair<std::string, const char*> cases[] = {
      {"[]", "$: an object is required"},
      {R"({"parts":[{},{},{"sku":551}]})", "$.parts[2].sku: a string is required"},
      {R"({"parts":[null]})", "$.parts[0]: an object is required"},
      {R"({"parts":{}})", "$.parts: an array is required"},
      {R"({"prats":551})", "$.prats: probe.Everything has no such field; did you mean parts?"},
      {R"({"oneInt32":551.5})", "$.oneInt32: a whole number from -2147483648 to 2147483647 is"},
      {R"({"one_uint32":-551})", "$.one_uint32: a whole number from 0 to 4294967295 is"},
      {R"({"one_int64":551e999999999999})", "$.one_int64: a whole number"},
      {R"({"one_float":551e39})", "$.one_float: the number is too large for a float"},
      {R"({"one_double":"x551"})", "$.one_double: a number is required"},
      {R"({"one_bool":551})", "$.one_bool: true or false is required"},
      {R"({"one_bytes":"551!"})", "$.one_bytes: a string of Base64 is required"},
      {R"({"shade":"x551"})", "$.shade: a value of probe.Shade is required (BELOW, UNSET, "},
      {R"({"renamed":"","otherName":""})", "$.otherName: the field is given twice"},
      {R"({"part":{"flag":true,"word":""}})", "$.part.word: flag is given too"},
      {R"({"by_flag":{"x":""}})", "$.by_flag.x: true or false is required as the key"},
      {R"({"at":"2025-02-30T00:00:00.551Z"})", "$.at: a time such as"},
      {R"({"span":551})", "$.span: a duration such as"},
      {R"({"any":{"sku":"551"}})", R"($.any["@type"]: a type's URL is required)"},
      {R"({"any":{"@type":"551","a":1}})", "$.any: the schema lacks this type"},
      {R"({"value":)" + repeated("[", 60) + repeated("]", 60) + "}", "$.value[0][0]"},
  };
  for (const auto& [text, start] : cases) {
    const std::string message = refusal(write(everything(), text));
    EXPECT_THAT(message, StartsWith(start));
    EXPECT_FALSE(message.contains("551")) << message;
  }
  EXPECT_EQ(refusal(write(sample("legacy"), "{}")), "$.id: the field is required");
  EXPECT_THAT(refusal(write(sample("legacy"), R"({"id":1,"grade":4})")), StartsWith("$.grade: "));
}

TEST(FieldMask, IsShownInCamelCaseAndHasNoVocabulary) {
  const auto codec = indexed(R"(import "google/protobuf/field_mask.proto";
                                message A { google.protobuf.FieldMask m = 1; })");
  const std::string bytes = hex("00") + sized(1, sized(1, "unit_price") + sized(1, "a.b_c"));
  EXPECT_EQ(read(codec, bytes), R"({"m":"unitPrice,a.bC"})");
  EXPECT_EQ(must(write(codec, R"({"m":"unitPrice,a.bC"})")), bytes);
  EXPECT_FALSE(codec->vocabulary());
}

TEST(Vocabulary, HasOnlyWhatTheFilesTypesCanWrite) {
  const auto codec = indexed(R"(
    import "google/protobuf/wrappers.proto";
    import "google/protobuf/field_mask.proto";
    message A { map<string, E> m = 1; google.protobuf.BoolValue b = 2; message N { int32 n = 1; } }
    enum E { X = 0; }
    enum Unused { Y = 0; })");
  EXPECT_THAT(codec->vocabulary()->words, testing::UnorderedElementsAre("m", "b", "n", "X"));
  EXPECT_THAT(codec->vocabulary()->alphabets, testing::IsEmpty());
}

}  // namespace
}  // namespace sluice::protobuf
