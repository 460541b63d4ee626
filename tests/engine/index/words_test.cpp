#include "engine/index/words.h"

#include <gmock/gmock.h>

#include <set>

#include "base/json/number.h"
#include "base/text/dice.h"
#include "base/text/fold.h"
#include "base/text/utf8.h"
#include "engine/index/field.h"
#include "engine/index/plain_number.h"
#include "engine/index/token_set.h"
#include "support/expect.h"

namespace sluice::index {
namespace {

using test::must;
using Tokens = std::set<WordToken>;

Tokens stored(std::string_view text) {
  WordReader reader;
  reader.add_stored(text);
  const auto tokens = reader.take();
  return {tokens.begin(), tokens.end()};
}

bool has(const Tokens& all, const std::vector<WordToken>& some) {
  return std::ranges::all_of(some, [&](WordToken token) { return all.contains(token); });
}

TEST(Words, AreThoseOfOneCharacterAtATime) {
  const std::string pieces[] = {"a", "Z", "k", "\u212A", "7",  "_",
                                "é", "É", "ẞ", " ",      ",",  "@",
                                "`", "{", "€", "\xFF",   "語", "longlonglonglong"};
  test::Dice dice(1);
  for (int round = 0; round < 400; ++round) {
    const std::string text = dice.text(pieces, 0, 90);
    Tokens expected;
    std::string word;
    for (const char32_t character : text::fold(text + ' ')) {
      if (text::is_word_character(character)) {
        text::append_utf8(word, character);
      } else if (!word.empty()) {
        expected.insert(tokens_of_words(std::exchange(word, {})).at(0));
      }
    }
    const auto found = tokens_of_words(text);
    ASSERT_EQ(Tokens(found.begin(), found.end()), expected) << text;
  }
}

TEST(Words, KeepTheTokensThatIndexesOnDiskHave) {
  EXPECT_THAT(tokens_of_words("Ord-000077310 Zürich 10.0.7 a_word_of_more_than_sixteen_bytes"),
              testing::ElementsAre(3421733389U, 1509667441U, 3437689903U, 2268802969U, 3329258345U,
                                   3089319053U, 2903708975U, 1142936749U));
}

TEST(Words, AChainTellsAddressesApartWhereverItLies) {
  for (std::size_t padding = 0; padding < 140; ++padding) {
    const Tokens tokens = stored(std::string(padding, ' ') + "10.2.7.1 10.7.1.2");
    EXPECT_TRUE(has(tokens, tokens_of_words("10.2.7.1")));
    EXPECT_TRUE(has(tokens, tokens_of_words("2.7.1")));
    EXPECT_FALSE(has(tokens, tokens_of_words("10.1.7.2")));
  }
}

TEST(Words, AreFoundAtEveryLevelOfEscapes) {
  const Tokens tokens = stored(R"({"a":"x\nfirst","b":"{\"c\":\"Troms\\u00f8\",\"n\":1.50}"})");
  for (const char* value : {"first", "nfirst", "TROMSØ", "1.5"})
    EXPECT_TRUE(has(tokens, tokens_of_value(value))) << value;
  EXPECT_FALSE(has(tokens, tokens_of_value("irst")));
}

TEST(Words, ANumberIsFoundByEveryEqualOneAndAnIdKeepsItsZeros) {
  const std::string signs[] = {"", "", "-", "+"};
  const std::string digits[] = {"0", "0", "1", "5", std::string(41, '0')};
  const std::string exponents[] = {"", "", "", "e0", "E1", "e-1", "e+02", "e41", "e-41", "e-42"};
  test::Dice dice(2);
  std::vector<std::string> numbers;
  while (numbers.size() < 300) {
    std::string number = dice.pick(signs) + dice.text(digits, 0, 2);
    if (dice.one_in(2)) number += '.' + dice.text(digits, 0, 2);
    number += dice.pick(exponents);
    if (json::spells_number(number)) numbers.push_back(number);
  }
  for (const std::string& number : numbers) {
    const Tokens tokens = stored(std::string(dice.below(130), ' ') + ':' + number + ',');
    ASSERT_TRUE(has(tokens, tokens_of_value(number))) << number;
    ASSERT_TRUE(has(stored(number), tokens_of_value(number))) << number;
    for (const std::string& other : numbers) {
      if (std::is_neq(json::compare_numbers(number, other))) continue;
      ASSERT_EQ(plain_number(number), plain_number(other)) << number << ' ' << other;
    }
  }
  EXPECT_FALSE(has(stored("ord-007"), tokens_of_value("7")));
  EXPECT_FALSE(has(stored("25"), tokens_of_value("2500000")));
}

TEST(TokenSets, HaveEveryMemberAndFewOthers) {
  test::Dice dice(3);
  for (const std::size_t count : {1U, 2U, 1023U, 1025U, 9000U}) {
    std::vector<WordToken> members(count);
    for (WordToken& token : members) token = static_cast<WordToken>(dice.below(1ULL << 32U)) | 1U;
    std::vector<WordToken> twice = members;
    twice.insert(twice.end(), members.begin(), members.end());
    const TokenSet set = TokenSet::of(twice, count);
    const auto holds = [&](WordToken token) {
      const TokenPlace place = TokenPlace::of(token, set.count, count);
      const std::size_t start = place.block == 0 ? 0 : set.block_ends.at(place.block - 1);
      const std::size_t size = set.block_ends.at(place.block) - start;
      const std::string block = set.blocks.substr(start, size) + std::string(8, '\0');
      return place.is_in(Bytes(block).substr(0, size));
    };
    EXPECT_EQ(set.count, count);
    EXPECT_TRUE(std::ranges::all_of(members, holds));
    int mistakes = 0;
    for (WordToken other = 0; other < 10'000; other += 2) mistakes += holds(other) ? 1 : 0;
    EXPECT_LT(mistakes, 40) << "of 5,000, where 20 are expected";
    EXPECT_LE(set.blocks.size(), count * 97 / 80 + 4);
  }
}

TEST(Fields, HaveOneSpellingThatReadsBack) {
  const std::pair<const char*, const char*> cases[] = {{"$['a'].b", "$.a.b"},
                                                       {"value", "$"},
                                                       {"key", "key:$"},
                                                       {"value:$.a[0].*", "$.a[0][*]"},
                                                       {"$..['a b']", R"($..["a b"])"},
                                                       {"header:'trace-id'", "header:trace-id"},
                                                       {"header:'a b'", R"(header:"a b")"}};
  for (const auto& [typed, field] : cases) {
    EXPECT_EQ(must(parse_field(typed)), field);
    EXPECT_EQ(must(parse_field(field)), field);
  }
  for (const char* typed : {"offset", "$.a[?(@.b)]", "$.a.length()", "orderId"})
    EXPECT_FALSE(parse_field(typed)) << typed;
  EXPECT_TRUE(is_within("$.a[0]", "$.a"));
  EXPECT_FALSE(is_within("$.ab", "$.a"));
  EXPECT_FALSE(is_within("header:a.b", "header:a"));
}

}  // namespace
}  // namespace sluice::index
