#include <gtest/gtest.h>

#include <algorithm>

#include "formats/protobuf/maker.h"
#include "formats/protobuf/support.h"

namespace sluice::protobuf {
namespace {

using json::Kind;
using json::Node;
using test::must;

/// A decoder that is used again and again, and its last answer.
struct Reading {
  Reading(const schema::CodecPtr& codec, const json::Projection& projection)
      : decoder(codec->decoder({}, projection)) {}

  std::optional<Node> of(Bytes bytes) {
    out.truncate();
    note.clear();
    if (!decoder->decode(bytes, out, note)) {
      EXPECT_FALSE(note.empty());
      return std::nullopt;
    }
    const auto root = must(parser.parse(out.text()));
    EXPECT_TRUE(root) << out.text();
    return root;
  }

  std::unique_ptr<schema::Decoder> decoder;
  schema::Writer out;
  std::string note;
  json::Parser parser;
};

std::string_view text_at(Node node, std::span<const std::string> path) {
  if (path.empty()) return node.text();
  if (node.kind() != Kind::Object) return node.text();
  for (const Node member : node.children()) {
    if (member.name().text() == path.front()) return text_at(member, path.subspan(1));
  }
  return "absent";
}

class Property : public testing::TestWithParam<const char*> {
 protected:
  schema::CodecPtr codec = sample(GetParam());
  Maker maker{formatted("{}/tests/formats/protobuf/{}.proto", SLUICE_SOURCE_DIR, GetParam()), 7};
  Reading whole{codec, json::Projection::whole()};
};

TEST_P(Property, AProjectionChangesNeitherTheFitNorWhatItKeeps) {
  int fits = 0;
  constexpr int rounds = 200;
  constexpr int payloads = 50;
  for (int round = 0; round < rounds; ++round) {
    json::Projection projection;
    std::vector<std::vector<std::string>> paths(maker.dice.below(4));
    for (std::vector<std::string>& path : paths) {
      for (const ProtoMessage* type = &maker.root(); type != nullptr && !type->fields.empty();) {
        const ProtoField& field = maker.dice.pick(type->fields);
        path.push_back(field.name);
        type = maker.dice.one_in(3) ? nullptr : field.message;
      }
      projection.keep(path);
    }
    Reading part(codec, projection);
    for (int i = 0; i < payloads; ++i) {
      const std::string bytes = maker.payload();
      const auto all = whole.of(bytes);
      const auto kept = part.of(bytes);
      ASSERT_EQ(all.has_value(), kept.has_value()) << testing::PrintToString(bytes);
      if (!all) continue;
      ++fits;
      for (const auto& path : paths) ASSERT_EQ(text_at(*kept, path), text_at(*all, path));
    }
  }
  EXPECT_GT(fits, rounds * payloads / 2);
  EXPECT_LT(fits, rounds * payloads * 9 / 10);
}

void expect_accounted_for(Node node, Bytes bytes, const schema::Vocabulary& vocabulary) {
  for (const Node child : node.children()) {
    if (node.kind() == Kind::Object) expect_accounted_for(child.name(), bytes, vocabulary);
    expect_accounted_for(child, bytes, vocabulary);
  }
  const std::string_view text = node.text();
  if (node.kind() != Kind::String || bytes.contains(text) || text.contains("\uFFFD")) return;
  if (text == "NaN" || text.ends_with("Infinity")) return;
  const auto spells = [&](const std::string& alphabet) {
    return text.find_first_not_of(alphabet) == std::string_view::npos;
  };
  EXPECT_TRUE(std::ranges::contains(vocabulary.words, text) ||
              std::ranges::any_of(vocabulary.alphabets, spells))
      << text;
}

TEST_P(Property, EveryStringIsInTheBytesOrTheVocabulary) {
  const schema::Vocabulary vocabulary = codec->vocabulary().value();
  for (int i = 0; i < 1000 && !HasFailure(); ++i) {
    const std::string bytes = maker.payload();
    if (const auto root = whole.of(bytes)) expect_accounted_for(*root, bytes, vocabulary);
  }
}

TEST_P(Property, WhatIsShownWritesBack) {
  for (int i = 0; i < 2000; ++i) {
    if (!whole.of(maker.payload()) || whole.note.contains("required")) continue;
    const std::string text(whole.out.text());
    const auto bytes = write(codec, text);
    ASSERT_TRUE(bytes) << bytes.error().message << " in " << text;
    ASSERT_TRUE(whole.of(*bytes));
    ASSERT_EQ(whole.out.text(), text);
  }
}

INSTANTIATE_TEST_SUITE_P(Protobuf, Property,
                         testing::Values("everything", "legacy", "edition", "computed"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace sluice::protobuf
