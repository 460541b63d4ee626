#include <gtest/gtest.h>

#include "base/json/write.h"
#include "base/text/dice.h"
#include "engine/filter/literal_chooser.h"
#include "engine/filter/operators/operator.h"
#include "engine/filter/samples.h"
#include "formats/avro/avro.h"
#include "formats/jsonschema/jsonschema.h"
#include "formats/protobuf/proto.h"
#include "formats/serde/schema_serde.h"

namespace sluice::filter {
namespace {

using test::must;

constexpr std::string_view avro_schema = R"({"type":"record","name":"Parcel","fields":[
  {"name":"code","type":"string"},
  {"name":"state","type":{"type":"enum","name":"State","symbols":["LATE","ON_TIME"]}},
  {"name":"kilos","type":"int"},
  {"name":"memo","type":["null","string"],"default":null},
  {"name":"seal","type":"bytes"},
  {"name":"sent","type":{"type":"long","logicalType":"timestamp-millis"}},
  {"name":"to","type":{"type":"record","name":"Place","fields":[
    {"name":"city","type":"string"},{"name":"code","type":"string"}]}},
  {"name":"stops","type":{"type":"array","items":"Place"}},
  {"name":"tags","type":{"type":"map","values":"string"}}]})";

constexpr std::string_view proto_schema = R"(syntax = "proto3";
  import "google/protobuf/timestamp.proto";
  message Parcel {
    enum State { LATE = 0; ON_TIME = 1; }
    message Place { string city = 1; string code = 2; }
    string code = 1; State state = 2; int32 kilos = 3; optional string memo = 4; bytes seal = 5;
    google.protobuf.Timestamp sent = 6; Place to = 7; repeated Place stops = 8;
    map<string, string> tags = 9;
  })";

serde::SerdePtr serde_of(Result<schema::CodecPtr> codec) {
  return serde::schema_serde("test",
                             std::make_shared<serde::CompiledSchema>(must(std::move(codec))));
}

serde::SerdePtr avro_serde(std::string_view schema) {
  return serde_of(avro::compile({"test", std::string(schema)}));
}

std::string encode(const serde::SerdePtr& serde, std::string_view text) {
  schema::Warnings warnings;
  return must(serde->encode(text, warnings));
}

/// Records, and filters that are likely to find pieces of them.
class Maker {
 public:
  std::string parcel() {
    const auto place = [&] { return formatted(R"({{"city":{},"code":{}}})", word(), word()); };
    return formatted(
        R"({{"code":{},"state":"{}","kilos":{},"memo":{},"seal":"{}","sent":"2025-0{}-09T08:53:20.119Z",)"
        R"("to":{},"stops":[{}],"tags":{{{}:{}}}}})",
        word(), dice.one_in(2) ? "LATE" : "ON_TIME", dice.below(2000),
        dice.one_in(2) ? "null" : word(), dice.one_in(2) ? "wxyz" : "QUJD", 1 + dice.below(9),
        place(), dice.one_in(2) ? "" : place(), word(), word());
  }

  FilterSpec filter(std::string_view shown) {
    static const std::string paths[] = {
        "$.code",          "$.state", "$.kilos",       "$.memo",
        "$.seal",          "$.sent",  "$.to",          "$.to.city",
        "$.stops[*].code", "$..code", "$.*",           "$.stops[0].city",
        "$.tags.oak",      "$",       "$.to.length()", "$.keys()",
        "$['code','memo']"};
    static const std::string main_filters[] = {"$[?(@.state == 'LATE')]",
                                               "$[?(@.to.city == 'oak' || @.kilos > 1000)].code",
                                               "$[?(@.code == $.to.code)]",
                                               "$.stops[?(@.code == $.code)]",
                                               "$[?@.city == 'oak']",
                                               "$[?(!@.tags.oak)]",
                                               "$[?(@.length() == 9)]",
                                               "$[?(@.stops[?(@.city == 'oak')])]",
                                               "$[?(@.kilos > 9)][?(@.code == 'oak')]",
                                               "$[?(@.code == 'oak')].*",
                                               "$.to[?(@.city == 'oak')]"};
    static const std::string operators[] = {" = ", " != ", " contains "};
    std::string piece(shown.substr(dice.below(shown.size()), 3 + dice.below(8)));
    if (dice.one_in(3)) piece = dice.text(syllables_, 1, 2);
    std::erase_if(piece, [](char byte) { return byte == '\''; });
    const std::string& path = dice.pick(paths);
    switch (dice.below(6)) {
      case 0:
        return jsonpath(dice.pick(main_filters));
      case 1:
        return where(path + (dice.one_in(2) ? " exists" : " missing"));
      case 2:
      case 3:
        return where(path + dice.pick(operators) + "'" + piece + "'");
      default:
        return contains(piece);
    }
  }

  test::Dice dice{3};

 private:
  std::string word() {
    std::string quoted;
    json::append_string(quoted, dice.text(syllables_, 1, 2));
    return quoted;
  }

  const std::vector<std::string> syllables_{"oak", "oak", "OAK",  "late", "\n",  "\x1b", "\"",
                                            "\\",  "é",   "city", "1500", "a,b", "ouk"};
};

TEST(SchemaFilter, AnswersAsItWouldForTheWholeDecodedText) {
  const serde::Serdes both[] = {
      {.value = avro_serde(avro_schema)},
      {.value = serde_of(protobuf::compile_indexed({"test.proto", std::string(proto_schema)}))}};
  Maker maker;
  int matches = 0;
  int fallbacks = 0;
  record::RecordView record;
  for (int round = 0; round < 150; ++round) {
    const serde::Serdes& serdes = both[round % 2];
    std::vector<Sample> samples;
    std::vector<Sample> texts;
    std::vector<int> fell_back;
    while (samples.size() < 6) {
      std::string bytes = encode(serdes.value, maker.parcel());
      if (maker.dice.one_in(6)) bytes.resize(maker.dice.below(bytes.size()) + 1);
      record.reset({.value = bytes}, "topic", 0, serdes);
      texts.push_back({.value = std::string(*must(record.value().decode())->text)});
      fell_back.push_back(record.fallbacks());
      samples.push_back({.value = bytes});
    }
    const Stored stored(samples);
    const Stored plain(texts);
    for (const Sample& source : texts) {
      FilterSpec spec = maker.filter(*source.value);
      if (maker.dice.one_in(4)) spec.conditions.emplace_back("$.to.code != ouk");
      const Result<CompiledFilter> filter = CompiledFilter::compile(spec);
      if (!filter) continue;
      Matcher matcher(*filter);
      for (std::size_t i = 0; i < samples.size(); ++i) {
        const bool expected = must(evaluate(matcher, plain.records()[i], {}));
        record.reset(stored.records()[i], "topic", 0, serdes);
        ASSERT_EQ(must(matcher.matches(record)), expected)
            << (spec.box ? spec.box->text : spec.conditions[0]) << " on " << *texts[i].value;
        ASSERT_EQ(record.fallbacks(), fell_back[i]);
        matches += expected ? 1 : 0;
        fallbacks += fell_back[i];
      }
    }
  }
  EXPECT_GT(matches, 1000);
  EXPECT_GT(fallbacks, 300);
}

TEST(SchemaFilter, FindsWhatJsonInAStringFieldEscapes) {
  const serde::Serdes serdes{
      .value =
          avro_serde(R"({"type":"record","name":"A","fields":[{"name":"body","type":"string"}]})")};
  const Sample sample{.value = encode(serdes.value, R"({"body":"[\"size\\u003dxl in\\/out\"]"})")};
  for (const FilterSpec& spec : {contains("size=xl"), where("$.body contains in/out")})
    EXPECT_TRUE(must(evaluate(spec, sample, serdes)));
}

TEST(SchemaFilter, SearchesTheBytesOnlyForWhatTheSchemaCannotSupply) {
  const serde::CompiledSchema schema(
      must(avro::compile({"test", R"({"type":"record","name":"A","fields":[
    {"name":"trackingCode","type":{"type":"enum","name":"State","symbols":["ON_TIME"]}},
    {"name":"sent","type":{"type":"long","logicalType":"timestamp-millis"}}]})"})));
  const auto literal_for = [&](std::string_view text) {
    filter::Predicate test{.comparison = must(find_operator("contains")->compile(text))};
    test.literals = literals_of(test);
    const RequiredLiteral* const literal = LiteralChooser().choose(test, schema);
    return literal != nullptr ? literal->piece : "none";
  };
  EXPECT_EQ(literal_for("ord-000077310"), "ord-000077310");
  EXPECT_EQ(literal_for(R"("trackingCode":"oak")"), "oak");
  EXPECT_EQ(literal_for("needle"), "eedle");
  EXPECT_EQ(literal_for("u001bmore"), "more");
  for (const char* supplied :
       {"on_time", "kingcode", "1.5e+300", "2025-10-09t08", "infinity", "ab"}) {
    EXPECT_EQ(literal_for(supplied), "none") << supplied;
  }
}

TEST(SchemaFilter, FindsWhatStoredJsonWritesWithEscapes) {
  const serde::Serdes serdes{.value = serde_of(jsonschema::any_json())};
  const Sample sample{.value = R"({"url": "x\/\u006fak"})"};
  EXPECT_TRUE(must(evaluate(contains("x/oak"), sample, serdes)));
  EXPECT_TRUE(must(evaluate(where("$.url = x/oak"), sample, serdes)));
}

TEST(SchemaFilter, ReadsADocumentThatIsOneStringWithoutItsQuotes) {
  const serde::Serdes serdes{.key = avro_serde(R"("string")")};
  const auto holds = [&](std::string_view key, std::string condition) {
    return must(evaluate(where(std::move(condition)), {.key = encode(serdes.key, key)}, serdes));
  };
  EXPECT_TRUE(holds(R"("bin-4")", "key = bin-4"));
  EXPECT_TRUE(holds(R"("bin-4")", "key matches ^bin-\\d$"));
  EXPECT_TRUE(holds(R"("bin-4")", "key != bin-5"));
  EXPECT_FALSE(holds(R"("bin-4")", "key != bin-4"));
  EXPECT_FALSE(holds(R"("bin-4")", "key = bin"));
  EXPECT_TRUE(holds(R"("12")", "key > 9"));
}

}  // namespace
}  // namespace sluice::filter
