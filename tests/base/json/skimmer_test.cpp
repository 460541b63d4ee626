#include "base/json/skimmer.h"

#include <gtest/gtest.h>

#include "base/json/support.h"

namespace sluice::json {
namespace {

/// Documents with few names and spellings, so that most follow outlines that were met before.
class AlikeDocuments {
 public:
  std::string next() {
    std::string text = dice_.pick({"", "", "", "", " ", "\xEF\xBB\xBF"}) + container(0);
    if (dice_.below(3) > 0) return text;
    const std::size_t at = dice_.below(text.size() + 1);
    const std::string noise = dice_.pick({"", "", "\"", "\\", ",", ":", "}", "]", "{", "[", "0",
                                          "-", ".", "e", "x", " ", "\t", std::string(1, '\0')});
    return text.replace(at, dice_.below(8) == 0 ? text.size() : dice_.below(2), noise);
  }

 private:
  std::string value(int depth) {
    if (depth < 2 && dice_.below(5) == 0) return container(depth + 1);
    return dice_.pick({"0", "7", "-0", "10", "19.99", "-1.5E+3", "1e5", "12345678901234567890.5",
                       "0.12345678901234567", "true", "false", "null", R"("")", R"("Tromsø")",
                       R"("longer than one word of bits, which is what one step looks at first")",
                       R"("a\"b\\")", R"("\u00e9\ud800")"});
  }

  std::string container(int depth) {
    const bool object = dice_.below(5) > 0;
    std::string text;
    for (const char* name : {"a", "b", "a rather long name", "a"}) {
      if (dice_.below(4) == 0) continue;
      if (!text.empty()) text += ',';
      if (object) text += formatted("\"{}\":", dice_.below(200) == 0 ? "\\u0061" : name);
      text += value(depth);
    }
    return object ? '{' + text + '}' : '[' + text + ']';
  }

  Dice dice_;
};

/// Every kept node's kind and text.
std::string kept_nodes(Node node, const Projection& kept) {
  std::string text = formatted("{}<{}>(", static_cast<int>(node.kind()), node.text());
  for (const Node child : node.children()) {
    if (node.kind() == Kind::Array) {
      text += kept_nodes(child, Projection::whole());
    } else if (const Projection* const member = kept.member(child.name().text())) {
      text += formatted("{}={}", child.name().text(), kept_nodes(child, *member));
    }
  }
  return text + ')';
}

std::shared_ptr<Projection> keeping(const std::vector<std::vector<std::string>>& paths) {
  auto projection = std::make_shared<Projection>();
  for (const auto& names : paths) projection->keep(names);
  return projection;
}

TEST(Skimmer, AgreesWithTheParserOnWholeAndDamagedDocuments) {
  AlikeDocuments documents;
  Parser parser;
  for (const auto& projection :
       {keeping({}), keeping({{"a"}}), keeping({{"b", "a"}, {"a", "b"}})}) {
    for (int round = 0; round < 30; ++round) {
      Skimmer skimmer(projection);
      for (int count = 0; count < 40; ++count) {
        const std::string text = documents.next();
        const auto expected = test::must(parser.parse(text));
        // The second time, it has learned the outline.
        for (int time = 0; time < 2; ++time) {
          const auto root = test::must(skimmer.parse(text));
          ASSERT_EQ(root.has_value(), expected.has_value()) << text;
          if (!root) continue;
          ASSERT_EQ(kept_nodes(*root, *projection), kept_nodes(*expected, *projection));
        }
      }
    }
  }
}

TEST(Skimmer, RefusesWhatTheParserDoesAfterAnyOneByteChanges) {
  const std::string known = R"({"a":[10,{"b":"x\nyø"}],"a rather long name":0.5,"c":false})";
  const auto projection = keeping({{"a"}, {"c"}});
  Parser parser;
  for (std::size_t at = 0; at < known.size(); ++at) {
    Skimmer skimmer(projection);
    test::must(skimmer.parse(known));
    for (const char byte : std::string("\"\\,:{}[]01-+.eEtu \n\x1F\x7F\x80\xC3\xFF!#") + '\0') {
      for (const std::size_t replaced : {0, 1}) {
        const std::string text = std::string(known).replace(at, replaced, 1, byte);
        const auto expected = test::must(parser.parse(text));
        const auto root = test::must(skimmer.parse(text));
        ASSERT_EQ(root.has_value(), expected.has_value()) << text;
        if (!root) continue;
        ASSERT_EQ(kept_nodes(*root, *projection), kept_nodes(*expected, *projection));
      }
    }
  }
}

TEST(Skimmer, RefusesWhatTheParserDoesWhereSizesHaveBeenSteady) {
  const std::string known =
      R"({"id":"ord-17","n":10,"m":7,"z":null,"l":[{"s":"ab","q":1},{"s":"cd","q":2}],"c":"x"})";
  Parser parser;
  for (const auto& projection : {keeping({{"c"}}), keeping({{"m"}, {"l"}})}) {
    Skimmer skimmer(projection);
    for (int count = 0; count < 1000; ++count) test::must(skimmer.parse(known));
    for (std::size_t at = 0; at < known.size(); ++at) {
      for (const char byte : std::string("\"\\,:{}[]01-.eu \n\x80") + '\0') {
        for (const std::size_t replaced : {std::size_t{0}, std::size_t{1}, known.size()}) {
          const std::string text = std::string(known).replace(at, replaced, 1, byte);
          const Token* const root = skimmer.skim(text);
          if (root == nullptr) continue;
          const auto expected = test::must(parser.parse(text));
          ASSERT_TRUE(expected) << text;
          ASSERT_EQ(kept_nodes(Node(root), *projection), kept_nodes(*expected, *projection));
        }
      }
    }
    EXPECT_NE(skimmer.skim(std::string(known).insert(8, "of another size")), nullptr);
  }
}

TEST(Skimmer, LeavesOutWhatIsNotKeptOnceItKnowsTheOutline) {
  Skimmer skimmer(keeping({{"b"}}));
  EXPECT_EQ(test::must(skimmer.parse(R"({"a":[1],"b":2})")).value().children().count(), 2);
  EXPECT_EQ(test::must(skimmer.parse(R"({"a":[true],"b":30})")).value().children().count(), 1);
  EXPECT_EQ(skimmer.parse(repeat("[", 2000) + repeat("]", 2000)).error().fault, Fault::Limit);
}

}  // namespace
}  // namespace sluice::json
