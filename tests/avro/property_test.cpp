#include <gtest/gtest.h>

#include <algorithm>

#include "avro/binary.h"
#include "avro/schema.h"
#include "avro/support.h"
#include "json/write.h"
#include "text/dice.h"
#include "text/fold.h"

namespace sluice::avro {
namespace {

using codec::Unions;
using json::Node;
using test::Dice;
using test::must;

/// The last makes its record too large to be laid out flat.
const std::vector<std::string> field_names = {"a", "null", "crème", "x y", std::string(1100, 'w')};

/// Makes up a schema, and data for it.
class Sample {
 public:
  explicit Sample(unsigned seed) : dice(seed) {
    const codec::Source source{.text = record(0)};
    codec = must(compile(source));
    schema_ = must(parse_schema(source, {}));
  }

  std::string data() {
    std::string bytes;
    append(*schema_->root, 0, bytes);
    return bytes;
  }

  std::string damaged_data() {
    std::string bytes = data();
    for (std::size_t left = dice.below(3); left > 0; --left) {
      bytes.replace(dice.below(bytes.size() + 1), dice.below(2), noise(dice.below(2)));
    }
    return bytes;
  }

  json::Projection projection() {
    json::Projection kept;
    for (std::size_t paths = dice.below(4); paths > 0; --paths) {
      std::vector<std::string> names(1 + dice.below(3));
      for (std::string& name : names) name = dice.pick(field_names);
      kept.keep(names);
    }
    return kept;
  }

  Dice dice;
  codec::CodecPtr codec;

 private:
  std::string name() { return formatted(R"("name":"n.T{}")", names_++); }

  std::string record(int depth) {
    std::string fields;
    const std::string head = R"({"type":"record",)" + name();
    for (const std::string& field : field_names) {
      if (dice.one_in(2)) continue;
      fields += formatted(R"({}{{"name":"{}","type":{}}})", fields.empty() ? "" : ",", field,
                          dice.one_in(3) ? either(depth + 1) : type(depth + 1));
    }
    return head + R"(,"fields":[)" + fields + "]}";
  }

  std::string either(int depth) {
    if (dice.one_in(5)) return R"(["null","n.T0"])";
    const std::string first = type(depth);
    return formatted(R"(["null",{},{}])", first, record(depth + 1));
  }

  std::string type(int depth) {
    static const std::vector<std::string> unnamed = {R"("boolean")",
                                                     R"("int")",
                                                     R"("long")",
                                                     R"("float")",
                                                     R"("double")",
                                                     R"("string")",
                                                     R"("bytes")",
                                                     R"("null")",
                                                     decimal(99, 3),
                                                     logical("int", "date"),
                                                     logical("int", "time-millis"),
                                                     logical("long", "timestamp-micros"),
                                                     logical("long", "local-timestamp-nanos"),
                                                     logical("string", "uuid")};
    static const std::vector<std::string> named = {
        R"("type":"enum","symbols":["LATE","Quick"])", R"("type":"fixed","size":3)",
        R"("type":"fixed","size":16,"logicalType":"uuid")",
        R"("type":"fixed","size":12,"logicalType":"duration")"};
    if (depth > 3 || dice.one_in(2)) {
      return dice.one_in(4) ? "{" + name() + "," + dice.pick(named) + "}" : dice.pick(unnamed);
    }
    if (dice.one_in(2)) return record(depth);
    const std::string inner = dice.one_in(3) ? either(depth + 1) : type(depth + 1);
    return (dice.one_in(2) ? R"({"type":"map","values":)" : R"({"type":"array","items":)") + inner +
           "}";
  }

  std::string noise(std::size_t size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(dice.below(dice.one_in(3) ? 5 : 256));
    return bytes;
  }

  std::string text() {
    static const std::vector<std::string> pieces = {"k", "Q", "null", "\"", "\n", "è", ","};
    return dice.text(pieces, 0, 5);
  }

  void append(const Type& type, int depth, std::string& out) {
    switch (type.kind) {
      case Kind::Null:
        return;
      case Kind::Boolean:
        return out.push_back(static_cast<char>(dice.below(2)));
      case Kind::Int:
        return append_long(out, load<std::int32_t>(noise(4)) >> dice.below(32));
      case Kind::Long:
        return append_long(out, load<std::int64_t>(noise(8)) >> dice.below(64));
      case Kind::Float:
      case Kind::Double:
      case Kind::Fixed:
        out += noise(type.kind == Kind::Fixed ? type.size : type.kind == Kind::Float ? 4 : 8);
        return;
      case Kind::Bytes:
        return append_bytes(out, noise(dice.below(20)));
      case Kind::String:
        return append_bytes(out, text());
      case Kind::Enum:
        return append_size(out, dice.below(type.symbols.size()));
      case Kind::Array:
      case Kind::Map:
        return append_blocks(type, depth, out);
      case Kind::Union: {
        const std::size_t branch = depth > 5 ? 0 : dice.below(type.inner.size());
        append_size(out, branch);
        return append(*type.inner[branch], depth + 1, out);
      }
      case Kind::Record:
        for (const Field& field : type.fields) append(*field.type, depth + 1, out);
    }
  }

  void append_blocks(const Type& type, int depth, std::string& out) {
    while (dice.one_in(2)) {
      const auto count = static_cast<std::int64_t>(1 + dice.below(2));
      std::string items;
      for (std::int64_t item = 0; item < count; ++item) {
        if (type.kind == Kind::Map) append_bytes(items, "k" + text());
        append(*type.inner.front(), depth + 1, items);
      }
      const bool sized = dice.one_in(3);
      append_long(out, sized ? -count : count);
      if (sized) append_size(out, items.size());
      out += items;
    }
    append_size(out, 0);
  }

  int names_ = 0;
  SchemaPtr schema_;
};

/// The part of a value that a projection keeps.
std::string kept_of(Node value, const json::Projection& projection) {
  std::string text;
  if (value.kind() != json::Kind::Object) {
    json::append_compact(text, value);
    return text;
  }
  for (const Node member : value.children()) {
    if (const json::Projection* const inner = projection.member(member.name().text())) {
      text.append(member.name().text()).append(":").append(kept_of(member, *inner)).append(",");
    }
  }
  return "{" + text + "}";
}

/// Every name and string in a value.
void collect_strings(Node value, std::vector<std::string_view>& strings) {
  if (value.kind() == json::Kind::String) strings.push_back(value.text());
  for (const Node child : value.children()) {
    if (value.kind() == json::Kind::Object) strings.push_back(child.name().text());
    collect_strings(child, strings);
  }
}

constexpr codec::Style styles[] = {{false, Unions::Plain}, {true, Unions::Plain},
                                   {false, Unions::Short}, {true, Unions::Short},
                                   {false, Unions::Full},  {true, Unions::Full}};

constexpr unsigned schemas = 200;

TEST(Property, StylesAndProjectionsAgreeOnFitAndOnWhatIsKept) {
  json::Parser parser;
  std::size_t fitting = 0;
  std::size_t refused = 0;
  for (unsigned seed = 0; seed < schemas; ++seed) {
    Sample sample(seed);
    SCOPED_TRACE(seed);
    const codec::Style style = sample.dice.pick(styles);
    const json::Projection projection = sample.projection();
    const auto plain = sample.codec->decoder({}, json::Projection::whole());
    const auto whole = sample.codec->decoder(style, json::Projection::whole());
    const auto projected = sample.codec->decoder(style, projection);
    for (int round = 0; round < 50; ++round) {
      const std::string bytes = sample.damaged_data();
      const Shown all = read(*whole, bytes);
      const Shown part = read(*projected, bytes);
      ASSERT_EQ(all.text.has_value(), read(*plain, bytes).text.has_value());
      ASSERT_EQ(all.text.has_value(), part.text.has_value());
      ++(all.text ? fitting : refused);
      if (!all.text) {
        ASSERT_NE(all.note, "");
        ASSERT_EQ(all.note, part.note);
        continue;
      }
      const std::string wanted = kept_of(must(parser.parse(*all.text)).value(), projection);
      ASSERT_EQ(kept_of(must(parser.parse(*part.text)).value(), projection), wanted);
    }
  }
  EXPECT_GT(std::min(fitting, refused), 1000U);
}

TEST(Property, AProjectionLeavesTheOtherMembersOut) {
  const auto codec = codec_of(record_of(
      R"({"name":"id","type":"int"},{"name":"in","type":["null","R"]},{"name":"tag","type":"int"})"));
  json::Projection projection;
  projection.keep(std::vector<std::string>{"in", "tag"});
  EXPECT_EQ(read(codec, bytes_of("02 02 04 00 06 08"), {}, projection).text, R"({"in":{"tag":3}})");
}

TEST(Property, WhatAnyStyleShowsWritesBack) {
  for (unsigned seed = 0; seed < schemas; ++seed) {
    Sample sample(seed);
    SCOPED_TRACE(seed);
    for (const codec::Style style : styles) {
      const auto decoder = sample.codec->decoder(style, json::Projection::whole());
      for (int round = 0; round < 4; ++round) {
        const std::string bytes = sample.data();
        const std::string text = read(*decoder, bytes).text.value();
        const std::string again = must(write(sample.codec, text));
        ASSERT_EQ(read(*decoder, again).text, text);
        // Plain text cannot tell a map from a record, but with a wrapper nothing is in doubt.
        if (style.unions == Unions::Plain) continue;
        ASSERT_EQ(read(sample.codec, again, full_style).text,
                  read(sample.codec, bytes, full_style).text);
      }
    }
  }
}

/// The runs of ASCII in folded text.
std::vector<std::string> ascii_runs(std::string_view text) {
  std::vector<std::string> runs(1);
  for (const char32_t character : text::fold(text)) {
    if (character < 0x80) {
      runs.back() += static_cast<char>(character);
    } else {
      runs.emplace_back();
    }
  }
  return runs;
}

TEST(Property, ShownAsciiIsInTheBytesOrTheVocabulary) {
  json::Parser parser;
  for (unsigned seed = 0; seed < schemas; ++seed) {
    Sample sample(seed);
    codec::Vocabulary vocabulary = sample.codec->vocabulary().value();
    vocabulary.words.insert(vocabulary.words.end(), {"NaN", "Infinity", "-Infinity"});
    const auto decoder = sample.codec->decoder({}, json::Projection::whole());
    for (int round = 0; round < 20; ++round) {
      const std::string bytes = sample.damaged_data();
      const Shown shown = read(*decoder, bytes);
      if (!shown.text) continue;
      std::vector<std::string_view> strings;
      collect_strings(must(parser.parse(*shown.text)).value(), strings);
      for (const std::string_view string : strings) {
        const auto spells = [&](const std::string& alphabet) {
          return string.find_first_not_of(alphabet) == std::string_view::npos;
        };
        if (std::ranges::contains(vocabulary.words, string)) continue;
        if (std::ranges::any_of(vocabulary.alphabets, spells)) continue;
        for (const std::string& run : ascii_runs(string)) {
          ASSERT_TRUE(ascii_lower(bytes).contains(run)) << "seed " << seed << ": " << string;
        }
      }
    }
  }
}

TEST(Property, NoByteBeyondAsciiShowsAsAsciiInAnyCase) {
  for (char32_t byte = 0x80; byte <= 0xFF; ++byte) {
    EXPECT_GE(text::case_variants(byte).front(), char32_t{0x80});
  }
}

}  // namespace
}  // namespace sluice::avro
