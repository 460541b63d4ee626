#include <gmock/gmock.h>

#include "base/text/dice.h"
#include "formats/avro/binary.h"
#include "formats/avro/support.h"

namespace sluice::avro {
namespace {

using test::must;
using test::refusal;
using test::repeated;
using testing::HasSubstr;

const std::string nulls = R"({"type":"array","items":"null"})";
const std::string ints = R"({"type":"array","items":"int"})";
const std::string list = record_of(R"({"name":"next","type":["null","R"]})");

std::string varint(std::int64_t value) {
  std::string bytes;
  append_long(bytes, value);
  return bytes;
}

/// A record that holds two of the one before, `levels` times over, all with defaults.
std::string doubling(int levels) {
  std::string schema = R"({"type":"record","name":"D0","fields":[]})";
  for (int level = 1; level <= levels; ++level) {
    schema = formatted(R"({{"type":"record","name":"D{}","fields":[
      {{"name":"a","type":{},"default":{{}}}},{{"name":"b","type":"D{}","default":{{}}}}]}})",
                       level, schema, level - 1);
  }
  return schema;
}

TEST(Limits, LyingDataDoesNotFitWhetherShownOrSkipped) {
  const std::string huge = varint(std::int64_t{1} << 40);
  const std::tuple<std::string, std::string, const char*> cases[] = {
      {R"("boolean")", "", "ends early"},
      {R"("boolean")", bytes_of("02"), "neither 0 nor 1"},
      {R"("int")", bytes_of("80 80 80 80 10"), "too large"},
      {R"("long")", bytes_of("FF FF FF FF FF FF FF FF FF 02"), "too large"},
      {R"("long")", std::string(100, '\x80'), "too large"},
      {R"("double")", "1234567", "ends early"},
      {R"("string")", huge + "a", "past the end"},
      {R"("bytes")", varint(-1) + "a", "negative"},
      {fixed(2'000'000'000), "a", "ends early"},
      {R"({"type":"enum","name":"E","symbols":["A"]})", varint(1), "out of range"},
      {R"(["null","int"])", varint(-1), "out of range"},
      {"[]", varint(0), "out of range"},
      {ints, varint(1000) + varint(1), "cut short"},
      {ints, varint(-1) + varint(-1) + varint(1) + varint(0), "negative"},
      {ints, varint(-1) + varint(2) + varint(1) + varint(0) + varint(0), "block's size"},
      {nulls, huge + varint(0), "far more values"},
      {nulls, varint(std::numeric_limits<std::int64_t>::min()) + varint(0), "far more values"},
      {nulls, repeated(varint(100'000), 1000) + varint(0), "far more values"},
      {R"({"type":"array","items":)" + nulls + "}",
       varint(1000) + repeated(varint(100'000) + varint(0), 1000) + varint(0), "far more values"},
      {list, std::string(100'000, '\x02'), "nested too deeply"},
      {R"(["null",)" + record_of(R"({"name":"self","type":"R"})") + "]", varint(1),
       "nested too deeply"},
      {"[" + doubling(100) + "]", varint(0), "far more values"},
      {decimal(9, 2), varint(100'000) + std::string(100'000, '\x7F'), "decimal"},
      {logical("bytes", "big-decimal"), bytes_of("04 02 01"), "decimal"},
  };
  for (const auto& [type, bytes, note] : cases) {
    SCOPED_TRACE(type.substr(0, 100));
    const auto codec =
        codec_of(R"({"type":"record","name":"Top","fields":[{"name":"f","type":)" + type + "}]}");
    for (const Shown& shown : {read(codec, bytes), read(codec, bytes, {}, json::Projection())}) {
      EXPECT_FALSE(shown.text);
      EXPECT_THAT(shown.note, HasSubstr(note));
      EXPECT_THAT(shown.note, HasSubstr(", in the field "));
    }
  }
}

TEST(Limits, SoundDataDecodes) {
  EXPECT_EQ(read(codec_of(nulls), varint(1'000'000) + varint(0)).text,
            "[" + repeated("null,", 999'999) + "null]");
  EXPECT_EQ(read(codec_of(ints), bytes_of("03 06 02 80 01 02 06 00")).text, "[1,64,3]");
  EXPECT_EQ(read(codec_of(doubling(12)), "").text->size(), (2 + 11) * 4096 - 11);
}

TEST(Limits, EveryStyleStopsAtTheDepthThatJsonAllows) {
  const auto codec = codec_of(list);
  const std::size_t most = json::max_depth / 2;
  const std::string deepest = std::string(most - 1, '\x02') + '\0';
  for (const schema::Style style : {schema::Style(), full_style}) {
    EXPECT_EQ(must(write(codec, read(codec, deepest, style).text.value())), deepest);
    EXPECT_FALSE(read(codec, '\x02' + deepest, style).text);
  }
  const std::string deeper = repeated(R"({"next":)", most + 1) + "null" + repeated("}", most + 1);
  EXPECT_EQ(refusal(write(codec, deeper)), "$: the value is nested too deeply");
}

TEST(Limits, ALongChainOfNamedTypesCompiles) {
  std::string chain;
  constexpr int length = 20'000;
  for (int link = 0; link < length; ++link) {
    chain +=
        formatted(R"({{"type":"record","name":"C{}","fields":[{{"name":"c","type":"C{}"}}]}},)",
                  link, link + 1);
  }
  const auto codec =
      codec_of(formatted(R"([{}{{"type":"fixed","name":"C{}","size":0}}])", chain, length));
  const auto decoder = codec->decoder({}, json::Projection());
  EXPECT_TRUE(read(*decoder, varint(length - 1000)).text);
  EXPECT_THAT(read(*decoder, varint(0)).note, HasSubstr("nested too deeply"));
}

TEST(Limits, DefaultsThatNeverEndAreRefused) {
  const std::string endless = record_of(R"({"name":"a","type":"R","default":{}})");
  for (const std::string& schema : {endless, doubling(100)}) {
    EXPECT_THAT(refusal(write(codec_of(schema), "{}")), HasSubstr("default is too large"));
  }
}

TEST(Limits, NestedUnionsAreChosenWithoutTryingEveryCombination) {
  const auto codec = codec_of(R"([
    {"type":"record","name":"A","fields":[
      {"name":"in","type":["null","A","B"]},{"name":"tag","type":"int"}]},
    {"type":"record","name":"B","fields":[
      {"name":"in","type":["null","A","B"]},{"name":"tag","type":"string"}]}])");
  const auto nested = [](const std::string& core) {
    return repeated(R"({"in":)", 200) + core + repeated(R"(,"tag":"b"})", 200);
  };
  EXPECT_EQ(rewritten(codec, nested("null")), nested("null"));
  EXPECT_THAT(refusal(write(codec, nested("7"))), HasSubstr(".in.in: null, an object for A or"));
}

}  // namespace
}  // namespace sluice::avro
