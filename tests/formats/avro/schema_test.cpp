#include <gmock/gmock.h>

#include "base/text/dice.h"
#include "formats/avro/support.h"

namespace sluice::avro {
namespace {

using test::must;
using test::refusal;
using testing::HasSubstr;

TEST(Schema, NamesFollowTheNamespaceRules) {
  const auto codec = codec_of(R"({"type":"error","name":"Top","namespace":"a","fields":[
    {"name":"x","type":[
      {"type":"enum","name":"Inherits","symbols":["A"]},
      {"type":"enum","name":"b.Dotted","namespace":"ignored","symbols":["B"]},
      {"type":"enum","name":"Bare","namespace":"","symbols":["C"]}]},
    {"name":"y","type":{"type":"array","items":["Inherits",{"type":"b.Dotted"},"Bare"]}}]})");
  EXPECT_EQ(rewritten(codec, R"({"x":"A","y":["A","B","C"]})", full_style),
            R"({"x":{"a.Inherits":"A"},"y":[{"a.Inherits":"A"},{"b.Dotted":"B"},{"Bare":"C"}]})");
}

TEST(Schema, TakesWhatRegistriesHold) {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"type":{"type":{"type":"int"}}})", "1"},
      {R"({"type":["null","int"],"extra":{"type":5}})", "1"},
      {"\xEF\xBB\xBF// one\r\n{\"type\": /* \" two */ \"int\"} // three", "1"},
      {R"({"type":"enum","name":"E","symbols":["/*\"//*/"]})", R"("/*\"//*/")"},
      {R"({"type":"fixed","name":"F","size":"1"})", R"("a")"},
      {record_of(R"({"name":"unit price","type":"int","default":"none"})"), R"({"unit price":1})"},
      {record_of(R"({"name":"a","type":"F1"},{"name":"b","type":)" + fixed(1) + "}"),
       R"({"a":"x","b":"y"})"},
      {record_of(R"({"name":"a","type":)" + fixed(1) + R"(},{"name":"b","type":)" + fixed(1) + "}"),
       R"({"a":"x","b":"y"})"},
  };
  for (const auto& [schema, value] : cases) EXPECT_EQ(rewritten(codec_of(schema), value), value);
}

TEST(Schema, AnInvalidLogicalTypeLeavesItsBaseType) {
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {logical("long", "date"), "02", "1"},
      {logical("int", "timestamp-millis"), "02", "1"},
      {logical("int", "colour"), "02", "1"},
      {R"({"type":"int","logicalType":7})", "02", "1"},
      {logical("bytes", "decimal"), "02 41", R"("A")"},
      {decimal(0, 0), "02 41", R"("A")"},
      {decimal(2, 3), "02 41", R"("A")"},
      {decimal(2, -1), "02 41", R"("A")"},
      {fixed(1, R"(,"logicalType":"decimal","precision":3)"), "41", R"("A")"},
      {fixed(1, R"(,"logicalType":"uuid")"), "41", R"("A")"},
      {fixed(1, R"(,"logicalType":"duration")"), "41", R"("A")"},
  };
  for (const auto& [schema, hex, text] : cases) {
    EXPECT_EQ(read(codec_of(schema), bytes_of(hex)).text, text) << schema;
  }
}

TEST(Schema, ReferencesResolveRecursively) {
  const schema::SchemaSource unit{"depot.Unit",
                                  R"({"type":"enum","name":"depot.Unit","symbols":["CM","IN"]})"};
  const schema::SchemaSource size{"depot.Size",
                                  R"({"type":"record","name":"Size","namespace":"depot",
    "fields":[{"name":"width","type":"int"},{"name":"unit","type":"Unit"}]})"};
  const schema::SchemaSource pallet{.text = R"({"type":"record","name":"Pallet",
    "fields":[{"name":"size","type":"depot.Size"}]})"};
  const std::vector references = {unit, size, unit};
  EXPECT_EQ(read(must(compile(pallet, references)), bytes_of("06 02")).text,
            R"({"size":{"width":3,"unit":"IN"}})");
  EXPECT_EQ(read(must(compile({.text = R"(["depot.Unit"])"}, references)), bytes_of("00 00")).text,
            R"("CM")");
  EXPECT_EQ(refusal(compile(pallet, std::vector{size})),
            R"(reference depot.Size: $.fields[1].type: the type "Unit" is not defined)");
}

TEST(Schema, ARefusalNamesTheCauseAndThePlace) {
  const std::pair<std::string, const char*> cases[] = {
      {R"("integer")", R"($: the type "integer" is not defined)"},
      {"{}", R"($: "type" is required)"},
      {"[null]", "$[0]: a type is required"},
      {R"(["int",["long"]])", "$[1]: a union cannot hold a union"},
      {R"({"type":"array"})", R"($: "items" is required)"},
      {R"({"type":"map","values":"Gone"})", R"($.values: the type "Gone" is not defined)"},
      {R"({"type":"record","fields":[]})", R"($: "name" is required)"},
      {R"({"type":"record","name":"R"})", R"($: "fields" is required)"},
      {R"({"type":"enum","name":"E","symbols":[1]})", "$: each symbol must be a string"},
      {fixed(-1), R"($: "size" is required)"},
      {record_of("3"), "$.fields[0]: a field must be an object"},
      {record_of(R"({"name":"a"})"), R"($.fields[0]: "type" is required)"},
      {record_of(R"({"name":"a","type":"int"},{"name":"a","type":"int"})"),
       R"($.fields[1]: the field "a" is defined twice)"},
      {record_of(R"({"name":"a","type":)" + record_of("") + "}"),
       R"($.fields[0].type: the type "R" is defined twice)"},
      {"/* one\ntwo */\n{\"type\" \"int\"}", "line 3"},
      {"\"int\" /* open", "line 1"},
      {"\"in\\", "line 1"},
      {test::repeated(R"({"type":)", 900) + "\"int\"" + std::string(900, '}'), "nested more than"},
  };
  for (const auto& [schema, message] : cases) {
    EXPECT_THAT(refusal(compile({.text = schema})), HasSubstr(message));
  }
}

}  // namespace
}  // namespace sluice::avro
