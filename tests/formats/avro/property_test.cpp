#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include "base/json/write.h"
#include "base/text/fold.h"
#include "formats/avro/sample.h"
#include "formats/avro/support.h"

namespace sluice::avro {
namespace {

using json::Node;
using schema::Unions;
using test::must;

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

constexpr schema::Style styles[] = {{false, Unions::Plain}, {true, Unions::Plain},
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
    const schema::Style style = sample.dice.pick(styles);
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
    for (const schema::Style style : styles) {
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
    schema::Vocabulary vocabulary = sample.codec->vocabulary().value();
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

TEST(Property, TheValuesAndTheTextBetweenThemHaveEveryWord) {
  const auto words_of = [](std::string text) {
    std::ranges::replace_if(
        text, [](char c) { return std::string_view("{}[],:\"").contains(c); }, ' ');
    std::istringstream words(text);
    return std::set<std::string>(std::istream_iterator<std::string>(words), {});
  };
  for (unsigned seed = 0; seed < schemas; ++seed) {
    Sample sample(seed);
    const auto whole = sample.codec->decoder({}, json::Projection::whole());
    const auto values = sample.codec->decoder({}, json::Projection::of_values());
    const std::string between = sample.codec->text_between_values();
    for (int round = 0; round < 20; ++round) {
      const std::string bytes = sample.damaged_data();
      const auto all = read(*whole, bytes).text;
      const auto some = read(*values, bytes).text;
      ASSERT_EQ(all.has_value(), some.has_value()) << "seed " << seed;
      if (!all || !some) continue;
      ASSERT_TRUE(std::ranges::includes(words_of(*some + ' ' + between), words_of(*all))) << *all;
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
