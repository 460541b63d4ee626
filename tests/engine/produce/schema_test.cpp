#include <gmock/gmock.h>

#include <map>

#include "base/core/strings.h"
#include "base/json/write.h"
#include "base/text/dice.h"
#include "engine/produce/writing_support.h"
#include "formats/avro/avro.h"
#include "formats/jsonschema/jsonschema.h"
#include "formats/protobuf/proto.h"
#include "formats/serde/built_in.h"
#include "formats/serde/schema_serde.h"
#include "support/expect.h"

namespace sluice::produce {
namespace {

using namespace std::string_literals;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

serde::SerdePtr serde_of(Result<schema::CodecPtr> codec) {
  return serde::schema_serde("schema",
                             std::make_shared<serde::CompiledSchema>(must(std::move(codec))));
}

/// One record type in each schema format.
const std::vector<serde::SerdePtr>& payment_serdes() {
  static const std::vector<serde::SerdePtr> all{
      serde_of(avro::compile({"p", R"({"type":"record","name":"Pay","fields":[
          {"name":"id","type":"int"},{"name":"name","type":"string"},{"name":"ok","type":"boolean"},
          {"name":"amount","type":["null","int"]},
          {"name":"to","type":["null",{"type":"record","name":"To","fields":[{"name":"city","type":"string"}]}]}]})"})),
      serde_of(protobuf::compile_indexed({"p", R"(syntax = "proto3";
          message Pay { int32 id = 1; string name = 2; bool ok = 3; optional int32 amount = 4; To to = 5; }
          message To { string city = 1; })"})),
      serde_of(jsonschema::compile({"p", R"({"type":"object","additionalProperties":false,
          "required":["id","name","ok"],"properties":{"id":{"type":"integer"},"name":{"type":"string"},
          "ok":{"type":"boolean"},"amount":{"type":["integer","null"]},
          "to":{"type":"object","additionalProperties":false,"properties":{"city":{"type":"string"}}}}})"}))};
  return all;
}

std::string shown_by(const serde::Serde& serde, Bytes bytes) {
  serde::Scratch scratch;
  return std::string(must(serde.decode({.bytes = bytes}, scratch)).text.value_or("?"));
}

test::Written write_as(const serde::SerdePtr& serde, const std::string& text,
                       StreamedRecords reading, bool lenient = false, WriteRequest request = {}) {
  test::StringFeed feed(text, 61);
  reading.feed = &feed;
  request.records = reading;
  request.values = {.serde = [serde] { return serde; }, .lenient = lenient};
  return test::run(request, test::roomy_producer());
}

const StreamedRecords as_lines{.open = line_input};
const StreamedRecords as_csv{.open = csv_input};

TEST(Members, ThatASchemaLacksAreRefusedByNameOrLeftOutOnRequest) {
  const std::string text = R"({"id":1,"name":"a","ok":true,"ammount":5,"to":{"city":"c","zip":1}})";
  for (const serde::SerdePtr& serde : payment_serdes()) {
    const test::Written strict = write_as(serde, text, as_lines);
    EXPECT_THAT(strict.sent, IsEmpty());
    EXPECT_THAT(strict.error, testing::ContainsRegex(R"(\$\.ammount.*\$\.to\.zip.*; --lenient)"));

    const test::Written lenient = write_as(serde, text, as_lines, true);
    ASSERT_EQ(lenient.kept.size(), 1) << lenient.error;
    EXPECT_THAT(shown_by(*serde, *lenient.kept[0].value), HasSubstr(R"("to":{"city":"c"})"));
    EXPECT_THAT(lenient.warnings, ElementsAre(HasSubstr("$.ammount"), HasSubstr("$.to.zip")));
    EXPECT_THAT(write_as(serde, "id,name,ok,ammount\n1,a,true,\n", as_csv).error,
                HasSubstr("$.ammount"));
  }
}

TEST(Members, ThatRepeatAreRefusedEvenWhenLenient) {
  std::vector<serde::SerdePtr> serdes = payment_serdes();
  serdes.push_back(serde::find("msgpack"));
  for (const serde::SerdePtr& serde : serdes) {
    const std::string text = R"({"id":1,"name":"a","ok":true,"to":{"city":"a","city":"b"}})";
    EXPECT_EQ(write_as(serde, text, as_lines, true).error,
              "line 1: value: $.to.city: the member is given twice");
  }
}

TEST(Rows, TakeTheTypesOfTheSchema) {
  const serde::SerdePtr serde =
      serde_of(avro::compile({"r", R"({"type":"record","name":"R","fields":[
      {"name":"zip","type":["null","int","string"]},{"name":"ok","type":"boolean"},
      {"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
      {"name":"sum","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},
      {"name":"tags","type":{"type":"array","items":"int"},"default":[]},{"name":"note","type":"string"}]})"}));
  const std::string heading = "zip,ok,at,sum,tags,note\n";
  const test::Written written = write_as(
      serde,
      heading + "0150,TRUE,1760000000119,12.50,\"[1,2]\",7\n,false,2025-10-09T08:53:20Z,0,,\n",
      as_csv);
  ASSERT_EQ(written.kept.size(), 2) << written.error;
  EXPECT_EQ(
      shown_by(*serde, *written.kept[0].value),
      R"({"zip":"0150","ok":true,"at":"2025-10-09T08:53:20.119Z","sum":12.50,"tags":[1,2],"note":"7"})");
  EXPECT_EQ(
      shown_by(*serde, *written.kept[1].value),
      R"({"zip":null,"ok":false,"at":"2025-10-09T08:53:20.000Z","sum":0.00,"tags":[],"note":""})");
  EXPECT_THAT(write_as(serde, heading + ",true,1,\"12,50\",,\n", as_csv).error,
              HasSubstr("line 2: value: $.sum: a decimal"));
}

TEST(KeyFields, PickOneFieldOrRefuse) {
  const auto key_of = [](const std::string& field, NullableBytes value) {
    KeyField::Scratch scratch;
    const auto key = must(KeyField::parse(field)).key_in(value, scratch);
    return key ? std::string(*key) : "!" + key.error().message;
  };
  const std::string value = R"({"order id":"007","a":{"b":1.10},"n":null,"l":[1,2]})";
  EXPECT_EQ(key_of("order id", value), "007");
  EXPECT_EQ(key_of("a.b", value), "1.10");
  EXPECT_EQ(key_of("$.a", value), R"({"b":1.10})");
  EXPECT_THAT(key_of("n", value), HasSubstr("is null"));
  EXPECT_THAT(key_of("x", value), HasSubstr("is missing"));
  EXPECT_THAT(key_of("$.l[*]", value), HasSubstr("more than one"));
  EXPECT_THAT(key_of("x", std::nullopt), HasSubstr("needs a value that is JSON"));
}

/// A payment's members in order, each with its JSON.
using Payment = std::vector<std::pair<std::string, std::string>>;
/// A document's members that are not null, each with its text.
using Flat = std::multimap<std::string, std::string>;

Flat flattened(const std::string& text) {
  json::Parser parser;
  Flat flat;
  for (const json::Node member : must(parser.parse(text))->children()) {
    if (member.kind() != json::Kind::Null) flat.emplace(member.name().text(), member.text());
  }
  return flat;
}

std::string as_object(const Payment& payment, const std::string& gap) {
  std::vector<std::string> members;
  for (const auto& [name, value] : payment)
    members.push_back(formatted("{}\"{}\":{}", gap, name, value));
  return "{" + join(members, ",") + gap + "}";
}

std::string as_row(const Payment& payment, const std::string& delimiter) {
  json::Parser parser;
  std::vector<std::string> cells;
  for (const auto& [name, value] : payment) {
    const json::Node node = *must(parser.parse(value));
    std::string& cell = cells.emplace_back();
    if (node.kind() == json::Kind::Null) continue;
    for (const char next : node.text()) cell.append(next == '"' ? 2 : 1, next);
    if (cell.empty() || cell.find_first_of("\",;\t\r\n") != std::string::npos)
      cell.insert(0, 1, '"') += '"';
  }
  return join(cells, delimiter);
}

/// The payments in one of the forms of input, and how to read that.
std::pair<std::string, StreamedRecords> saved_as(const std::vector<Payment>& payments,
                                                 test::Dice& dice) {
  const std::string ending = dice.one_in(2) ? "\n" : "\r\n";
  const std::size_t form = dice.below(5);
  std::vector<std::string> parts;
  if (form == 0) {
    const std::string delimiter(1, dice.pick(",;\t"s));
    std::vector<std::string> names;
    for (const auto& [name, value] : payments.front()) names.push_back(name);
    if (dice.one_in(2)) parts.emplace_back("Payments");
    parts.push_back(join(names, delimiter));
    for (const Payment& payment : payments) parts.push_back(as_row(payment, delimiter));
    return {join(parts, ending), as_csv};
  }
  for (const Payment& payment : payments) {
    const std::string object = as_object(payment, dice.one_in(2) ? ending + "  " : "");
    parts.push_back(form == 1 ? R"({"value":)" + object + "}" : object);
  }
  if (form == 2) return {"[" + join(parts, "," + ending) + "]", {.open = json_input}};
  return {join(parts, ending), form == 3 ? as_lines : StreamedRecords{.open = json_input}};
}

TEST(Writes, WhatWasAcceptedReadsBackWhole) {
  std::vector<serde::SerdePtr> serdes = payment_serdes();
  serdes.insert(serdes.end(), {serde::find("msgpack"), serde::string_serde()});
  const std::vector<std::string> pieces = {"a",  "007", "ø",  "😀",   " ",    ",", ";",    "\t",
                                           "\"", "\\",  "\n", "\r\n", "null", "{", "true", "=1"};
  test::Dice dice(11);
  std::size_t flawed_and_refused = 0;
  for (int round = 0; round < 1500; ++round) {
    const std::string flaw = dice.one_in(3) ? dice.pick(std::vector{"ammount"s, "name"s}) : "";
    std::vector<Payment> payments(1 + dice.below(3));
    for (Payment& payment : payments) {
      std::string name;
      json::append_string(name, dice.text(pieces, 0, 4));
      payment = {{"id", std::to_string(dice.below(1000))},
                 {"name", name},
                 {"ok", dice.one_in(2) ? "true" : "false"},
                 {"amount", dice.one_in(3) ? "null" : std::to_string(dice.below(9))}};
      if (!flaw.empty()) payment.emplace_back(flaw, R"("x")");
    }
    auto [text, reading] = saved_as(payments, dice);
    if (dice.one_in(4)) text.insert(0, "\xEF\xBB\xBF");
    const serde::SerdePtr& serde = dice.pick(serdes);
    const test::Written written =
        write_as(serde, text, reading, false, {.key_field = must(KeyField::parse("id"))});

    if (!flaw.empty() && !written.error.empty()) {
      ASSERT_THAT(written.error, HasSubstr(flaw)) << text;
      ASSERT_THAT(written.sent, IsEmpty());
      ++flawed_and_refused;
      continue;
    }
    ASSERT_EQ(written.kept.size(), payments.size()) << written.error << '\n' << text;
    for (std::size_t i = 0; i < payments.size(); ++i) {
      ASSERT_EQ(written.kept[i].key, payments[i].front().second);
      ASSERT_EQ(flattened(shown_by(*serde, *written.kept[i].value)),
                flattened(as_object(payments[i], "")))
          << text;
    }
  }
  EXPECT_GT(flawed_and_refused, 300);
}

/// Sends one line to a topic whose recent keys and values are both as given.
std::string refusal_among(const FormatCensus& formats, const std::string& line,
                          WriteRequest request = {}) {
  request.topic = "t";
  request.format_sources.recent = [=] { return RecentFormats{formats, formats}; };
  test::StringFeed feed(line);
  request.records = StreamedRecords{&feed, json_input};
  return test::run(request, test::roomy_producer()).error;
}

TEST(FormatCensus, OfRecentRecordsBindAWriteThatNamesNone) {
  const FormatCensus json{.all = 4, .json = 3};
  const FormatCensus framed{.all = 1, .framed = 1};
  const std::string broken = R"({"value":"{\"broken\": "})";
  const std::string avro = R"({"valueBase64":"AAAAAAEC"})";
  EXPECT_THAT(refusal_among(json, broken),
              HasSubstr("recent values of topic t are JSON, and this is not valid JSON at line 1"));
  EXPECT_THAT(refusal_among(json, avro), HasSubstr("Schema Registry's framing"));
  EXPECT_THAT(refusal_among(framed, R"({"value":{}})"), HasSubstr("--value-subject"));
  EXPECT_THAT(refusal_among(framed, R"({"key":"k","value":null})"), HasSubstr("--key-subject"));

  EXPECT_EQ(refusal_among(json, R"({"value":{}})"), "");
  EXPECT_EQ(refusal_among(framed, avro), "");
  EXPECT_EQ(refusal_among(framed, R"({"value":null})"), "");
  EXPECT_EQ(refusal_among({.all = 4, .json = 2}, broken), "");
  EXPECT_EQ(refusal_among({}, broken), "");
  EXPECT_EQ(refusal_among(json, broken, {.force = true}), "");
  EXPECT_EQ(refusal_among(json, broken, {.values = {.chosen = true}}), "");
}

TEST(FormatCensus, OfAConfiguredSerdeBindStoredBytes) {
  const WriteRequest request{.values = {[] { return serde::find("uuid"); }}};
  EXPECT_THAT(refusal_among({}, R"({"valueBase64":"AAAA"})", request),
              HasSubstr("have the serde uuid"));
  EXPECT_EQ(refusal_among({}, R"({"valueBase64":"AAAAAAAAAAAAAAAAAAAAAA=="})", request), "");
}

}  // namespace
}  // namespace sluice::produce
