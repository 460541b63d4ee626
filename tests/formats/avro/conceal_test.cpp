#include <gtest/gtest.h>

#include <array>

#include "base/json/write.h"
#include "formats/avro/sample.h"
#include "formats/avro/support.h"
#include "formats/schema/concealer.h"

namespace sluice::avro {
namespace {

using json::Node;
using schema::Guide;
using test::must;
using test::repeated;
using Outcome = schema::Concealer::Outcome;

/// Hides the members and elements of one name or index, at any depth but below a member `crème`.
class NameGuide final : public Guide {
 public:
  explicit NameGuide(std::string hidden = "a", std::optional<std::string> stand_in = "***")
      : hidden_(std::move(hidden)), stand_in_(std::move(stand_in)) {}

  Next into_member(Place /*from*/, std::string_view name) override {
    return {name == hidden_ ? Step::Hidden : name == "crème" ? Step::Clear : Step::Inside};
  }
  Next into_element(Place from, std::int64_t index) override {
    return into_member(from, std::to_string(index));
  }
  [[nodiscard]] bool removes(Place /*hidden*/) const override { return removing; }
  std::optional<std::string_view> conceal(Place /*hidden*/,
                                          std::optional<std::string_view> text) override {
    seen.emplace_back(text.value_or("no text"));
    return stand_in_;
  }

  std::vector<std::string> seen;
  bool removing = false;

 private:
  std::string hidden_;
  std::optional<std::string> stand_in_;
};

std::unique_ptr<schema::Concealer> concealer_of(const schema::CodecPtr& codec) {
  return codec->concealer();
}

/// The bytes that a reader would get. Nothing when they are unfit.
std::optional<std::string> concealed(schema::Concealer& concealer, Bytes bytes, Guide& guide) {
  const std::vector<char> exact(bytes.begin(), bytes.end());
  std::string out = "head";
  const Outcome outcome = concealer.conceal({exact.data(), exact.size()}, guide, out);
  if (outcome == Outcome::Changed || outcome == Outcome::Stripped) return out.substr(4);
  EXPECT_EQ(out, "head");
  if (outcome == Outcome::Unfit) return std::nullopt;
  return std::string(bytes);
}

std::optional<std::string> concealed(std::string_view schema, Bytes bytes,
                                     NameGuide&& guide = NameGuide()) {
  return concealed(*concealer_of(codec_of(schema)), bytes, guide);
}

std::string field_a(std::string_view type) {
  return record_of(formatted(R"({{"name":"a","type":{}}})", type));
}

/// What a field shows as, once it is hidden.
std::string hidden(std::string_view type, std::string_view value, NameGuide&& guide = NameGuide()) {
  const auto codec = codec_of(field_a(type));
  const std::string bytes = must(write(codec, formatted(R"({{"a":{}}})", value)));
  const Shown shown = read(codec, concealed(*concealer_of(codec), bytes, guide).value());
  const std::string text = shown.text.value();
  return text.substr(5, text.size() - 6) + shown.note;
}

const std::string nil = R"("00000000-0000-0000-0000-000000000000")";
const std::string some_uuid = R"("123e4567-e89b-12d3-a456-426614174000")";
const std::string strings = R"({"type":"array","items":"string"})";
const std::string string_map = R"({"type":"map","values":"string"})";

TEST(Conceal, AHiddenFieldGetsAValueOfItsType) {
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {R"("string")", R"("secret")", R"("***")"},
      {R"(["null","string"])", R"("secret")", R"("***")"},
      {R"(["null","string"])", "null", R"("***")"},
      {R"(["int","null","string"])", "7", R"("***")"},
      {R"(["int","null"])", "7", "null"},
      {R"(["int","boolean"])", "true", "0"},
      {R"("boolean")", "true", "false"},
      {R"("long")", "123456789012", "0"},
      {R"("float")", "1.5", "0.0"},
      {R"("double")", "1.5", "0.0"},
      {R"("bytes")", R"("secret")", R"("")"},
      {fixed(2), R"("ab")", R"("\u0000\u0000")"},
      {R"({"type":"enum","name":"E","symbols":["A","B"]})", R"("B")", R"("A")"},
      {R"([{"type":"enum","name":"E","symbols":[]},"int"])", "7", "0"},
      {logical("string", "uuid"), some_uuid, nil},
      {"[" + logical("string", "uuid") + R"(,"null"])", some_uuid, "null"},
      {fixed(16, R"(,"logicalType":"uuid")"), some_uuid, nil},
      {fixed(12, R"(,"logicalType":"duration")"), R"("P1D")", R"("P0M0DT0.000S")"},
      {logical("int", "date"), R"("2001-02-03")", R"("1970-01-01")"},
      {decimal(9, 2), "12.34", "0.00"},
      {logical("bytes", "big-decimal"), "12.34", "0"},
      {strings, R"(["x"])", "[]"},
      {string_map, R"({"k":"x"})", "{}"},
      {R"({"type":"record","name":"S","fields":[{"name":"s","type":"string"},
          {"name":"n","type":["S","null"]}]})",
       R"({"s":"x","n":{"s":"y","n":null}})", R"({"s":"","n":null})"},
      {R"(["R","int"])", R"({"a":7})", "0"},
      {R"(["R",{"type":"record","name":"End","fields":[{"name":"n","type":"int"}]}])",
       R"({"a":{"n":7}})", R"({"n":0})"},
  };
  for (const auto& [type, value, wanted] : cases) EXPECT_EQ(hidden(type, value), wanted) << type;
}

TEST(Conceal, ABlankStringIsNullOrEmpty) {
  EXPECT_EQ(hidden(R"("string")", R"("x")", NameGuide("a", std::nullopt)), R"("")");
  EXPECT_EQ(hidden(R"(["string","null"])", R"("x")", NameGuide("a", std::nullopt)), "null");
}

TEST(Conceal, ABlankDecimalHasADigit) {
  EXPECT_EQ(concealed(field_a(decimal(9, 2)), bytes_of("04 04 D2")), bytes_of("02 00"));
}

TEST(Conceal, TheGuideSeesTextAsTheDecoderShowsIt) {
  const auto concealer = concealer_of(codec_of(R"({"type":"map","values":["string","bytes"]})"));
  NameGuide guide("k\uFFFD");
  EXPECT_EQ(concealed(*concealer, bytes_of("04 04 6B FF 00 04 78 FE 04 6B C0 02 02 79 00"), guide),
            bytes_of("04 04 6B FF 00 06 2A 2A 2A 04 6B C0 00 06 2A 2A 2A 00"));
  EXPECT_EQ(guide.seen, (std::vector<std::string>{"x\uFFFD", "no text"}));
}

TEST(Conceal, BlocksAreJoinedAndLoseTheirSizes) {
  EXPECT_EQ(concealed(strings, bytes_of("01 04 02 78 83 00 08 02 79 02 7A 00"), NameGuide("1")),
            bytes_of("06 02 78 06 2A 2A 2A 02 7A 00"));
  EXPECT_EQ(concealed(strings, repeated(bytes_of("02 00"), 64) + '\0', NameGuide("0", "")),
            bytes_of("80 01") + std::string(65, '\0'));
}

TEST(Conceal, RemovedItemsLeaveNoKeyAndNoCount) {
  const auto without = [](const char* name, std::string_view schema, std::string_view bytes) {
    NameGuide guide(name, std::nullopt);
    guide.removing = true;
    const auto result = concealed(*concealer_of(codec_of(schema)), bytes_of(bytes), guide);
    EXPECT_FALSE(guide.seen.empty());
    return result;
  };
  EXPECT_EQ(without("1", strings, "01 04 02 78 04 02 79 02 7A 00"), bytes_of("04 02 78 02 7A 00"));
  EXPECT_EQ(without("0", strings, "02 02 78 00"), bytes_of("00"));
  EXPECT_EQ(without("a", string_map, "06 02 61 02 78 02 62 02 79 02 61 00 00"),
            bytes_of("02 02 62 02 79 00"));
}

TEST(Conceal, OnlyHiddenFieldsAndTrailingBytesMakeAChange) {
  const auto outcome = [](const char* name, Bytes bytes) {
    NameGuide guide(name);
    std::string out;
    return concealer_of(codec_of(string_map))->conceal(bytes, guide, out);
  };
  const std::string bytes = bytes_of("02 02 61 06 2A 2A 2A 00");
  EXPECT_EQ(outcome("b", bytes), Outcome::Unchanged);
  EXPECT_EQ(outcome("a", bytes), Outcome::Changed);
  EXPECT_EQ(outcome("a", bytes + "rest"), Outcome::Stripped);
  EXPECT_EQ(outcome("b", bytes + "rest"), Outcome::Stripped);
  EXPECT_EQ(concealed(string_map, bytes + "secret", NameGuide("b")), bytes);
}

TEST(Conceal, AValueWithoutFieldsIsUnfit) {
  EXPECT_EQ(concealed(R"("string")", bytes_of("02 78")), std::nullopt);
  const std::string either = R"(["string",)" + field_a(R"("int")") + "]";
  EXPECT_EQ(concealed(either, bytes_of("00 02 78")), std::nullopt);
  EXPECT_EQ(concealed(either, bytes_of("02 0E")), bytes_of("02 00"));
}

TEST(Conceal, LimitsHoldForTheDataAndForBlanks) {
  const std::string list = record_of(R"({"name":"next","type":["null","R"]})");
  EXPECT_EQ(concealed(list, std::string(100'000, '\2') + '\0'), std::nullopt);
  EXPECT_EQ(concealed(list, std::string(500, '\2') + '\0', NameGuide("b")),
            std::string(500, '\2') + '\0');
  EXPECT_EQ(concealed(R"({"type":"array","items":"null"})", bytes_of("80 80 80 80 80 40 00")),
            std::nullopt);
  EXPECT_EQ(concealed(field_a("[" + fixed(2'000'000'000) + R"(,"int"])"), bytes_of("02 0E")),
            std::nullopt);
}

/// A value's text, with a mark for each field that the guide hides.
std::string outside_hidden(Node value, Guide& guide) {
  std::string text;
  if (!value.is_container()) {
    json::append_compact(text, value);
    return text;
  }
  const bool is_object = value.kind() == json::Kind::Object;
  std::int64_t index = 0;
  for (const Node child : value.children()) {
    if (is_object) json::append_string(text, child.name().text());
    const Guide::Next next = is_object ? guide.into_member(Guide::root, child.name().text())
                                       : guide.into_element(Guide::root, index++);
    if (next.step == Guide::Step::Clear) json::append_compact(text, child);
    if (next.step == Guide::Step::Inside) text += outside_hidden(child, guide);
    text += next.step == Guide::Step::Hidden ? "?," : ",";
  }
  return is_object ? "{" + text + "}" : "[" + text + "]";
}

NameGuide guide_for(Sample& sample) {
  static const std::vector<std::string> names = {"a", "null", "x y", "k", "0", "1"};
  const std::string& name = sample.dice.pick(names);
  return sample.dice.one_in(3) ? NameGuide(name, std::nullopt) : NameGuide(name);
}

TEST(ConcealProperty, WhatFitsStillFitsAndKeepsWhatIsNotHidden) {
  json::Parser parser;
  std::size_t changed = 0;
  std::size_t refused = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Sample sample(seed);
    NameGuide guide = guide_for(sample);
    const auto concealer = concealer_of(sample.codec);
    const auto decoder = sample.codec->decoder({}, json::Projection::whole());
    const auto outside = [&](const Shown& shown) {
      return outside_hidden(must(parser.parse(shown.text.value())).value(), guide);
    };
    for (int round = 0; round < 50; ++round) {
      const std::string bytes = sample.damaged_data();
      const Shown before = read(*decoder, bytes);
      guide.seen.clear();
      const auto result = concealed(*concealer, bytes, guide);
      ASSERT_EQ(result.has_value(), before.text.has_value());
      refused += result ? 0 : 1;
      if (!result) continue;
      changed += guide.seen.empty() ? 0 : 1;
      const Shown after = read(*decoder, *result);
      ASSERT_EQ(outside(after), outside(before));
      // A clear string that is not UTF-8 stays as it is.
      if (before.note.contains("UTF-8")) {
        ASSERT_FALSE(after.note.contains("not read"));
      } else {
        ASSERT_EQ(after.note, "");
      }
    }
  }
  EXPECT_GT(std::min(changed, refused), 1000U);
}

/// Two values that differ only in what is hidden, and in how the blocks around that are cut.
struct Twins {
  void append(const AvroType& type, Guide::Step step, int depth) {
    if (step == Guide::Step::Hidden) {
      for (std::string& twin : bytes) twin += sample.data(type);
    } else if (step == Guide::Step::Clear || (type.inner.empty() && type.fields.empty())) {
      append_same(sample.data(type));
    } else if (type.kind == AvroKind::Union) {
      const std::size_t branch = depth > 5 ? 0 : sample.dice.below(type.inner.size());
      for (std::string& twin : bytes) append_size(twin, branch);
      append(*type.inner[branch], step, depth + 1);
    } else if (type.kind == AvroKind::Record) {
      for (const AvroField& field : type.fields) {
        append(*field.type, guide.into_member(Guide::root, field.name).step, depth + 1);
      }
    } else {
      append_items(type, depth);
    }
  }

  /// The first has one block, and the second a sized block for each item.
  void append_items(const AvroType& type, int depth) {
    const std::size_t count = sample.dice.below(3);
    if (count > 0) append_size(bytes[0], count);
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t start = bytes[1].size();
      const std::string name = std::to_string(index);
      if (type.kind == AvroKind::Map) append_same('\2' + name);
      append(*type.inner.front(), guide.into_member(Guide::root, name).step, depth + 1);
      std::string head;
      append_long(head, -1);
      append_size(head, bytes[1].size() - start);
      bytes[1].insert(start, head);
    }
    append_same(std::string(1, '\0'));
  }

  void append_same(const std::string& piece) {
    for (std::string& twin : bytes) twin += piece;
  }

  Sample& sample;
  Guide& guide;
  std::array<std::string, 2> bytes;
};

TEST(ConcealProperty, HiddenContentLeavesNoTrace) {
  std::size_t differing = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Sample sample(seed);
    NameGuide guide = guide_for(sample);
    const auto concealer = concealer_of(sample.codec);
    for (int round = 0; round < 30; ++round) {
      Twins twins{sample, guide};
      twins.append(sample.root(), Guide::Step::Inside, 0);
      guide.seen.clear();
      const std::string first = concealed(*concealer, twins.bytes[0], guide).value();
      if (guide.seen.empty()) continue;
      ASSERT_EQ(concealed(*concealer, twins.bytes[1], guide), first);
      differing += twins.bytes[0] == twins.bytes[1] ? 0 : 1;
    }
  }
  EXPECT_GT(differing, 1000U);
}

}  // namespace
}  // namespace sluice::avro
