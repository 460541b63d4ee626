#include "base/text/regex.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "base/core/bytes.h"
#include "base/text/dice.h"
#include "base/text/fold.h"
#include "base/text/folded_search.h"
#include "base/text/utf8.h"
#include "support/expect.h"

namespace sluice::text {
namespace {

using test::must;
using test::refusal;
using test::repeated;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Result<bool> search(std::string_view pattern, std::string_view text, RegexOptions options = {}) {
  RegexBudget budget(text.size());
  return must(Regex::compile(pattern, options)).matches(text, budget);
}

std::vector<std::string> literals(std::string_view pattern) {
  return must(Regex::compile(pattern)).required_literals();
}

TEST(Regex, SearchesAnywhereAndIgnoresCase) {
  EXPECT_TRUE(must(search("cr.me", "la CRÈME")));
  EXPECT_FALSE(must(search("(?-i)crème", "la CRÈME")));
  EXPECT_TRUE(must(search("a++b", "xaab")));
  EXPECT_TRUE(must(search("", {})));
}

TEST(Regex, TakesOptions) {
  EXPECT_FALSE(must(search("a", "A", {.ignore_case = false})));
  EXPECT_TRUE(must(search("a|ab", "ab", {.whole_text = true})));
  EXPECT_TRUE(must(search(".*b", "aab", {.whole_text = true})));
  EXPECT_FALSE(must(search("a", "a\n", {.whole_text = true})));
  EXPECT_FALSE(must(search("b", "ab", {.whole_text = true})));
}

TEST(Regex, RefusalHasReasonAndPositionButNoPattern) {
  const std::string message = refusal(Regex::compile("sécret(42"));
  EXPECT_THAT(message, HasSubstr("position 9"));
  EXPECT_THAT(message, HasSubstr("missing closing parenthesis"));
  EXPECT_THAT(message, Not(HasSubstr("cret")));
  EXPECT_THAT(refusal(Regex::compile("\xFF")), HasSubstr("UTF-8"));
  EXPECT_THAT(refusal(Regex::compile("a\\C")), HasSubstr("disabled"));
}

TEST(Regex, TakesEightThousandCharacters) {
  for (const std::string piece : {"a", "é"}) {
    const std::string longest = repeated(piece, max_pattern_characters);
    EXPECT_TRUE(must(search(longest, "x" + longest)));
    EXPECT_THAT(refusal(Regex::compile(longest + "a")), HasSubstr("8,000"));
  }
  EXPECT_TRUE(must(search(repeated("x|", 3999) + "yz", std::string(mib, '.') + "yz")));
}

TEST(RegexBudget, StopsBacktrackingWhateverTheVerbs) {
  const std::string text = std::string(40, 'a') + "!";
  for (const std::string verb : {"", "(*NO_JIT)", "(*LIMIT_MATCH=4000000000)", "(?x)", "(?C1)",
                                 "(*NO_START_OPT)(*LIMIT_HEAP=99999999)"}) {
    const Result<bool> outcome = search(verb + "(a+)+$", text);
    EXPECT_THAT(refusal(outcome), HasSubstr("took too long on a single record")) << verb;
    EXPECT_EQ(outcome.error().fault, Fault::Limit);
  }
}

TEST(RegexBudget, CoversAllStartPositionsTogether) {
  EXPECT_FALSE(must(search("(a+)+$", std::string(15, 'a') + "!")));
  EXPECT_FALSE(search("(a+)+$", repeated(std::string(15, 'a') + "!", 2000)).has_value());
}

TEST(RegexBudget, CountsBytesPassedWithoutBacktracking) {
  const std::string text(300'000, 'a');
  EXPECT_FALSE(search("a(?=a*+[bc])", text).has_value());
  EXPECT_FALSE(search("[ab]{60000}[cd]", repeated(std::string(59'999, 'a') + "!", 5)).has_value());
  EXPECT_FALSE(search("^(a+)a*?\\1[bc]", text).has_value());
}

TEST(RegexBudget, IsSharedByTheTextsOfARecord) {
  const Regex regex = must(Regex::compile("(a+)+$"));
  const std::string text = std::string(15, 'a') + "!";
  RegexBudget budget(2000 * text.size());
  int judged = 0;
  while (judged < 2000 && regex.matches(text, budget).has_value()) ++judged;
  EXPECT_GT(judged, 0);
  EXPECT_LT(judged, 2000);
}

TEST(RegexBudget, AllowsOrdinaryPatternsOnHugeRecords) {
  constexpr std::string_view end = " foo u@example c";
  for (const std::string piece : {"xxxxxxxx", "abababab", R"({"n":1},)"}) {
    const std::string text = repeated(piece, 12 * mib / piece.size()).append(end);
    for (const char* pattern : {".*foo", ".*foo.*", "\\w+@example", "(a|b)*c", "(\\w+)@\\w+"}) {
      EXPECT_TRUE(must(search(pattern, text))) << pattern << " after " << piece;
    }
    EXPECT_FALSE(must(search("[xa1].*foo\\d", text)));
  }
}

TEST(RegexBudget, AllowsAGroupToRepeatAMillionTimes) {
  EXPECT_TRUE(must(search("^(a|b)*c", repeated("ab", 500'000) + "c")));
}

TEST(Regex, IsSharedBetweenThreads) {
  const Regex regex = must(Regex::compile("(\\w+)-\\d+$"));
  const auto run = [&regex](const std::string& text, bool expected) {
    for (int round = 0; round < 50; ++round) {
      RegexBudget budget(text.size());
      EXPECT_EQ(must(regex.matches(text, budget)), expected);
    }
  };
  const std::jthread other(run, repeated("ab-1 ", 2000) + "c-2", true);
  run(repeated("ab-1 ", 2000), false);
}

TEST(RegexLiterals, AreWhatEveryMatchContains) {
  EXPECT_THAT(literals(R"(user1\d{3}@example\.com)"), ElementsAre("user1", "@example.com"));
  EXPECT_THAT(literals("(?-i)colou?r"), ElementsAre("colo", "r"));
  EXPECT_THAT(literals("ab+c"), ElementsAre("ab", "bc"));
  EXPECT_THAT(literals("x(one|two)(?:é!)+(no)?(?!not)"), ElementsAre("x", "é!"));
  EXPECT_THAT(literals("[]a]{"), ElementsAre("{"));
  for (const char* pattern : {"a|b", "(?x)a b", "a(*ACCEPT)b", "\\Qa\\E?", "(a)?(?(1)b|c)"}) {
    EXPECT_THAT(literals(pattern), IsEmpty()) << pattern;
  }
}

// Required literals are searched for with `fold`, so it has to join whatever the engine joins.
TEST(RegexLiterals, FoldAtLeastAsMuchAsTheEngine) {
  std::string text;
  for (char32_t character = 0; character < 0x20000; ++character) {
    if (character >= 0xD800 && character <= 0xDFFF) continue;
    append_utf8(text, character);
  }
  for (char32_t first = 0; first < 0x20000; first += 0x400) {
    if (first >= 0xD800 && first <= 0xDFFF) continue;
    const Regex block = must(Regex::compile(
        formatted(R"([\x{{{:x}}}-\x{{{:x}}}])", std::uint32_t{first}, first + 0x3FFU)));
    RegexBudget budget(text.size());
    for (auto span = must(block.find(text, 0, budget)); span;) {
      const char32_t found = decode_utf8(Bytes(text).substr(span->begin)).value;
      const auto in_block = [first](char32_t other) { return other - first < 0x400; };
      ASSERT_TRUE(in_block(found) || std::ranges::any_of(case_variants(found), in_block))
          << std::uint32_t{found};
      budget = RegexBudget(text.size());
      span = must(block.find(text, span->end, budget));
    }
  }
}

std::string random_pattern(test::Dice& dice, int depth) {
  constexpr std::array atoms{"a",   "a",   "b",    "b",    "k",    "É",     "\\.",     ".",
                             "\\w", "\\d", "[ab]", "[^a]", "[]|]", "\\x61", "\\p{Ll}", "{"};
  constexpr std::array oddities{"|",    "|",     "^",       "$",     "\\b",      "(?-i)", "(?i)",
                                "\\1",  "\\K",   "\\Qa\\E", "(?#a)", "(?<=a)",   "(?x) ", "(?1)",
                                "\\c(", "\\141", "\\N{2}",  "(?!)",  "(*ACCEPT)"};
  constexpr std::array groups{"(", "(", "(?:", "(?i:", "(?=", "(?!", "(?>", "(?|"};
  constexpr std::array counts{"*",  "+",   "?",   "*",     "+",    "*?",   "+?",   "*+",
                              "++", "{0}", "{2}", "{0,2}", "{1,}", "{,1}", "{ 1 }"};
  std::string pattern;
  for (std::size_t left = 1 + dice.below(4); left > 0; --left) {
    if (dice.one_in(7)) {
      pattern += dice.pick(oddities);
      continue;
    }
    if (depth > 0 && dice.one_in(4)) {
      pattern += dice.pick(groups);
      pattern += random_pattern(dice, depth - 1) + ")";
    } else {
      pattern += dice.pick(atoms);
    }
    if (dice.one_in(3)) pattern += dice.pick(counts);
  }
  return pattern;
}

TEST(Regex, ShortcutsAgreeWithAPlainSearch) {
  constexpr std::array letters{"a", "a", "A", "b", "b", "\u212A", "é", ".", "1", "{", "\n"};
  test::Dice dice(7);
  int with_literals = 0;
  for (int round = 0; round < 4000; ++round) {
    const std::string pattern = random_pattern(dice, 2);
    // A comment turns every shortcut off.
    const Result<Regex> twin = Regex::compile("(?#)" + pattern);
    if (!twin) continue;
    const Regex regex = must(Regex::compile(pattern));
    for (int sample = 0; sample < 12; ++sample) {
      const std::string text = dice.text(letters, 0, 12);
      RegexBudget budget(mib);
      const auto expected = twin->find(text, 0, budget);
      if (!expected) continue;
      ASSERT_EQ(must(regex.matches(text, budget)), expected->has_value()) << pattern << " " << text;

      // A long text goes straight to the metered search.
      const std::string padded = std::string(8000, '\n') + text;
      RegexBudget padded_budget(padded.size());
      ASSERT_EQ(must(regex.find(padded, 8000, padded_budget)),
                must(twin->find(padded, 8000, padded_budget)))
          << pattern << " " << text;

      if (!*expected) continue;
      for (const std::string& literal : regex.required_literals()) {
        ASSERT_TRUE(FoldedSearch(literal).found_in(text)) << pattern << " " << text;
        ++with_literals;
      }
    }
  }
  EXPECT_GT(with_literals, 1000);
}

}  // namespace
}  // namespace sluice::text
