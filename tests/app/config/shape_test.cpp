#include "app/config/near_fields.h"
#include "app/config/path_fit.h"
#include "base/json/parser.h"
#include "formats/avro/avro.h"
#include "formats/jsonschema/jsonschema.h"
#include "formats/protobuf/proto.h"
#include "formats/schema/document.h"
#include "formats/schema/sample.h"
#include "support/expect.h"

namespace sluice::config {
namespace {

using test::must;
using enum PathFit;

schema::CodecPtr from_avro(const std::string& text) { return must(avro::compile({"s", text})); }
schema::CodecPtr from_json(const std::string& text) {
  return must(jsonschema::compile({"s", text}));
}
schema::CodecPtr from_proto(const std::string& text) {
  return must(protobuf::compile_indexed({"s", text}));
}

const char* const avro_order = R"({"type":"record","name":"Order","fields":[
  {"name":"cards","type":{"type":"array","items":["null",{"type":"record","name":"Card","fields":[
    {"name":"email","type":"string"}]}]}},
  {"name":"by","type":{"type":"map","values":"Card"}},
  {"name":"next","type":["null","Order"]}]})";

const char* const proto_order = R"(syntax = "proto3"; import "google/protobuf/struct.proto";
  message Order { repeated Card cards = 1; map<string, Card> by = 2; Order next = 3; }
  message Card { string email = 1; }
  message Loose { google.protobuf.Struct extra = 1; })";

const char* const json_order = R"({"additionalProperties":false,"properties":{
  "cards":{"items":{"oneOf":[{"type":"null"},{"$ref":"#/$defs/card"}]}},
  "by":{"additionalProperties":{"$ref":"#/$defs/card"}},"next":{"$ref":"#"}},
  "$defs":{"card":{"properties":{"email":{"type":"string"}},"additionalProperties":false}}})";

struct Case {
  std::string path;
  PathFit fit;
  std::optional<std::string> near;
};

void expect_fits(const schema::CodecPtr& codec, const std::vector<Case>& cases) {
  const schema::Shape shape = schema::shape_of(*codec);
  for (const auto& [text, fit, near] : cases) {
    const auto path = must(mask::FieldPath::compile(text));
    EXPECT_EQ(fit_of(path, shape), fit) << text;
    if (!near) continue;
    EXPECT_TRUE(std::ranges::contains(near_fields(path, shape, {}), *near, &NearField::path))
        << text;
  }
}

TEST(Shape, LeadsAPathThroughArraysUnionsMapsAndRecursion) {
  const std::string closed(proto_order, std::string_view(proto_order).find("message Loose"));
  for (const auto& codec : {from_avro(avro_order), from_proto(closed), from_json(json_order)}) {
    expect_fits(codec, {{"$.cards.email", Declared},
                        {"$.cards[0].email", Declared},
                        {"$.next.next.cards[*].email", Declared},
                        {"$..email", Declared},
                        {"$.by.*.email", Declared},
                        {"$.by.anyone.email", Open},
                        {"$.cards.emial", Absent, "$.cards.email"},
                        {"$.by.anyone.emial", Absent},
                        {"$.next.crads.email", Absent, "$.next.cards.email"},
                        {"$.cards.email.domain", Open},
                        {"$..emial", Open},
                        {"$.telephone", Absent}});
  }
}

TEST(Shape, KnowsWhatASchemaOnlyAllows) {
  expect_fits(from_proto(proto_order), {{"$.email", Tolerated}, {"$.extra.a.b", Tolerated}});
  expect_fits(
      from_json(R"({"allOf":[{"properties":{"email":{"type":"string"},"free":{"type":"object"}}}],
                "if":{"required":["a"]},"then":{"properties":{"b":{"type":"string"}}},
                "dependencies":{"a":{"properties":{"c":{"type":"string"}}}}})"),
      {{"$.email", Declared},
       {"$.b", Declared},
       {"$.c", Declared},
       {"$.free.x.y", Open},
       {"$.emial", Tolerated, "$.email"}});
}

bool encodes_its_sample(const schema::CodecPtr& codec) {
  const std::string sample = schema::sample_of(*codec).value_or("");
  json::Parser parser;
  std::string bytes;
  schema::Warnings warnings;
  const Result<> encoded = schema::parse_document(sample, parser).and_then([&](json::Node value) {
    return codec->encode(value, bytes, warnings);
  });
  if (!encoded) ADD_FAILURE() << sample << ": " << encoded.error().message;
  return encoded.has_value();
}

TEST(Sample, ShowsEveryFieldAndEndsARecursion) {
  EXPECT_EQ(schema::sample_of(*from_avro(avro_order)),
            R"({"cards":[{"email":""}],"by":{"key":{"email":""}},"next":null})");
  EXPECT_EQ(schema::sample_of(*from_proto(proto_order)),
            R"({"cards":[{"email":""}],"by":{"key":{"email":""}}})");
  EXPECT_EQ(schema::sample_of(*from_json(json_order)),
            R"({"by":{"key":{"email":""}},"cards":[{"email":""}],)"
            R"("next":{"by":{"key":{"email":""}},"cards":[{"email":""}]}})");
  EXPECT_EQ(schema::sample_of(*from_json(
                R"({"type":"object","required":["a"],"properties":{"a":{"$ref":"#"}}})")),
            std::nullopt);
}

TEST(Sample, FitsEveryAvroType) {
  for (const char* const type :
       {R"("null")", R"("boolean")", R"("long")", R"("float")", R"("bytes")",
        R"({"type":"fixed","name":"F","size":3})", R"({"type":"enum","name":"E","symbols":["A"]})",
        R"({"type":"bytes","logicalType":"decimal","precision":2,"scale":2})",
        R"({"type":"bytes","logicalType":"big-decimal"})",
        R"({"type":"string","logicalType":"uuid"})",
        R"({"type":"fixed","name":"D","size":12,"logicalType":"duration"})",
        R"({"type":"int","logicalType":"date"})", R"({"type":"long","logicalType":"time-micros"})",
        R"({"type":"long","logicalType":"timestamp-nanos"})",
        R"({"type":"long","logicalType":"local-timestamp-millis"})",
        R"([{"type":"map","values":"int"},{"type":"record","name":"R","fields":[]}])"}) {
    EXPECT_TRUE(encodes_its_sample(from_avro(type))) << type;
  }
}

TEST(Sample, FitsEveryProtobufType) {
  std::string head = R"(syntax = "proto2"; package google.protobuf;)";
  for (const char* const file :
       {"any", "duration", "field_mask", "struct", "timestamp", "wrappers"})
    head += formatted(R"(import "google/protobuf/{}.proto";)", file);
  const auto codec = from_proto(head + R"(message M {
    required sint64 a = 1; oneof pick { bytes b = 2; bool c = 3; } optional E e = 4;
    map<int32, double> d = 5; map<bool, M> f = 6; optional Any g = 7; optional Duration h = 8;
    optional FieldMask i = 9; optional Struct j = 10; optional Timestamp k = 11;
    repeated Int64Value l = 12; optional ListValue m = 13; optional group Old = 14 { required float n = 1; }
    enum E { X = 5; } })");
  EXPECT_TRUE(encodes_its_sample(codec));
  EXPECT_TRUE(schema::sample_of(*codec).value_or("").contains(R"("l":["0"])"));
}

TEST(Sample, HeedsAJsonSchemasRules) {
  for (
      const char* const rules :
      {R"(true)",
       R"({"enum":[3,"a"],"type":"string"})",
       R"({"const":{"a":[1]}})",
       R"({"type":"integer","exclusiveMinimum":10,"multipleOf":7})",
       R"({"exclusiveMinimum":0,"exclusiveMaximum":1})",
       R"({"minimum":0.07,"multipleOf":0.01})",
       R"({"maximum":-3})",
       R"({"minLength":3})",
       R"({"format":"date-time"})",
       R"({"format":"uuid"})",
       R"({"format":"email"})",
       R"({"format":"ipv6"})",
       R"({"format":"uri"})",
       R"({"pattern":"^(?:EU|US)-[A-F0-9]{4}\\.\\d+(x)?$"})",
       R"({"pattern":"^[a-z]+$","minLength":5})",
       R"({"items":{"type":"string"},"minItems":3,"uniqueItems":true})",
       R"({"prefixItems":[{"const":1},{"type":"boolean"}],"items":false})",
       R"({"contains":{"minimum":5},"items":{"type":"integer"}})",
       R"({"allOf":[{"required":["a"],"properties":{"a":{"minimum":2}}},{"properties":{"a":{"multipleOf":5}}}]})",
       R"({"properties":{"a":true,"b":true},"oneOf":[{"required":["a"]},{"required":["b"]}]})",
       R"({"type":"integer","not":{"const":0}})"}) {
    const std::string schema = formatted(
        R"({{"$schema":"https://json-schema.org/draft/2020-12/schema","required":["x"],"properties":{{"x":{}}}}})",
        rules);
    EXPECT_TRUE(encodes_its_sample(from_json(schema))) << rules;
  }
}

TEST(Sample, StaysSmallWhenASchemaDoubles) {
  std::string text = R"(syntax = "proto3";)";
  for (int i = 0; i < 40; ++i)
    text += formatted("message M{0} {{ M{1} a = 1; M{1} b = 2; }}", i, i + 1);
  EXPECT_EQ(schema::sample_of(*from_proto(text + "message M40 {}")), "{}");
}

}  // namespace
}  // namespace sluice::config
