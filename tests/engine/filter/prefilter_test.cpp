#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "base/text/dice.h"
#include "base/text/fold.h"
#include "base/text/utf8.h"
#include "engine/filter/samples.h"
#include "formats/serde/built_in.h"

namespace sluice::filter {
namespace {

using test::must;
using testing::ElementsAre;
using testing::IsEmpty;

/// The offsets that a scan would evaluate.
std::vector<std::int64_t> candidates(Matcher& matcher, const Stored& stored,
                                     const serde::Serdes& serdes) {
  matcher.select_prefilter(serdes);
  const char* const end = std::to_address(stored.bytes().end());
  const char* candidate = matcher.next_candidate(std::to_address(stored.bytes().begin()), end);
  std::vector<std::int64_t> offsets;
  for (const wire::RawRecord& raw : stored.records()) {
    const char* const record_end = std::to_address(raw.headers.end());
    if (candidate >= record_end) continue;
    offsets.push_back(raw.offset);
    candidate = matcher.next_candidate(record_end, end);
  }
  return offsets;
}

std::vector<std::int64_t> candidates(const FilterSpec& spec, const std::vector<Sample>& samples) {
  Matcher matcher(must(CompiledFilter::compile(spec)));
  return candidates(matcher, Stored(samples), {});
}

bool has_prefilter(const FilterSpec& spec, const serde::Serdes& serdes = {}) {
  return Matcher(must(CompiledFilter::compile(spec))).select_prefilter(serdes);
}

TEST(Prefilter, SkipsRecordsWithoutTheLiteral) {
  const std::vector<Sample> samples{
      {.key = "k-10", .value = R"({"status":"PAID","note":"said \"no\"\n cr\u00e8me \u4e2d"})"},
      {.key = "k-11", .value = R"({"status":"FAILED"})"},
      {.key = "k-12", .value = R"({"status":"PAID","city":"Zürich"})", .headers = {{"hop", "x"}}},
      {.key = "k-13", .value = R"({"status":"F\u0041ILED"})"},
  };
  for (const FilterSpec& spec : {contains("failed"), regex("failed\\W"), where("$.status = FAILED"),
                                 jsonpath("$[?(@.status=='FAILED')]"), contains("\"failed\"")}) {
    EXPECT_THAT(candidates(spec, samples), ElementsAre(1, 3));
  }
  EXPECT_THAT(candidates(contains("ZÜRICH"), samples), ElementsAre(2));
  EXPECT_THAT(candidates(where("header:hop exists"), samples), ElementsAre(2));
  EXPECT_THAT(candidates(contains("missing"), samples), IsEmpty());
  EXPECT_THAT(candidates(regex("status.*7731"), samples), IsEmpty());
}

TEST(Prefilter, LooksAcrossCountedDigits) {
  const std::vector<Sample> samples{{.value = "user1234@example"},
                                    {.value = "user123@example"},
                                    {.value = "user12345@example user1x34@example"},
                                    {.value = R"("user12\u00334@example")"},
                                    {.value = "U\u017FER1999@EXAMPLE"}};
  EXPECT_THAT(candidates(regex(R"(user1\d{3}@example)"), samples), ElementsAre(0, 3, 4));
  EXPECT_THAT(candidates(regex(R"(user1[0-9]{4,}@)"), samples), ElementsAre(2, 3));
}

TEST(Prefilter, LooksIntoJsonWithinAString) {
  const std::vector<Sample> samples{{.value = R"(["[\"Troms\\u00f8\"]"])"},
                                    {.value = R"(["[\"Oslo\\u00e8\"]"])"},
                                    {.value = R"(["[\"Troms\u005cu00f8\"]"])"},
                                    {.value = R"(["[\"Troms\\u00\u00668\"]"])"},
                                    {.value = R"(["[\"x\\\/y\\ud83d\\ude00\"]"])"}};
  EXPECT_THAT(candidates(contains("Tromsø"), samples), ElementsAre(0, 2, 3));
  EXPECT_THAT(candidates(contains("x/y"), samples), ElementsAre(2, 3, 4));
  EXPECT_THAT(candidates(contains("😀"), samples), ElementsAre(2, 3, 4));
}

TEST(Prefilter, IsOffWhenNothingIsRequired) {
  for (const FilterSpec& spec :
       {FilterSpec(), contains(""), contains("\uFFFD"), regex("one|two"), where("value != abc"),
        where("$.abc missing"), where("header:abc missing"), where("value = 500")}) {
    EXPECT_FALSE(has_prefilter(spec));
  }
}

TEST(Prefilter, TrustsOnlyVerbatimSerdes) {
  const serde::Serdes hex_key{.key = serde::find("hex")};
  const serde::Serdes hex_value{.value = serde::find("hex")};
  EXPECT_TRUE(has_prefilter(contains("abc"), hex_key));
  EXPECT_FALSE(has_prefilter(contains("abc"), hex_value));
  EXPECT_FALSE(has_prefilter(anywhere(contains("abc")), hex_key));
  EXPECT_FALSE(has_prefilter(where("key = abc"), hex_key));
  EXPECT_TRUE(has_prefilter(where("header:h = abc"), hex_value));
}

/// Makes records and filters out of a few words, so that they often meet.
class Generator {
 public:
  explicit Generator(unsigned seed) : dice_(seed) {}

  std::vector<Sample> samples() {
    constexpr std::array letters{"a",  "b",  "k",  "s", "è", "ß", "т", "😀",     "\"", "/", "n",
                                 "\\", "\n", "\t", "5", ",", ":", " ", "\uFFFD", "5",  "5"};
    for (std::string& each : words_) each = dice_.text(letters, 1, dice_.one_in(20) ? 60 : 4);
    std::vector<Sample> samples(12);
    for (Sample& sample : samples) {
      sample = {.key = field(), .value = field()};
      while (dice_.one_in(3)) sample.headers.emplace_back(dice_.pick(names), field());
    }
    return samples;
  }

  std::string condition() {
    constexpr std::array targets{"value",   "key",  "header:id",  "$.id",       "$..ks",
                                 "$[*]",    "$..*", "key:$.*",    "$.length()", "$.keys()",
                                 "$.ks[0]", "$",    "$.ks.sum()", "header:ks"};
    constexpr std::array operators{"=", "=", "contains", "contains", "!="};
    const std::string target = dice_.pick(targets);
    switch (dice_.below(8)) {
      case 0:
        return target + (dice_.one_in(2) ? " exists" : " missing");
      case 1:
        return target + " >= " + dice_.pick(numbers);
      case 2:
        return formatted("{} matches '{}'", target, pattern());
      default:
        return formatted("{} {} '{}'", target, dice_.pick(operators), needle());
    }
  }

  FilterSpec spec() {
    switch (dice_.below(10)) {
      case 0:
        return contains(needle());
      case 1:
        return anywhere(contains(needle()));
      case 2:
        return regex(pattern());
      case 3:
        return jsonpath(formatted("$..[?(@.id == {})]", quoted(word(), false)));
      case 4:
      case 5:
        return {.conditions = {condition(), condition()}};
      default:
        return where(condition());
    }
  }

  serde::Serdes serdes() {
    constexpr std::array choices{"string", "string", "string", "string", "string", "hex", "int16"};
    return {.key = serde::find(dice_.pick(choices)), .value = serde::find(dice_.pick(choices))};
  }

 private:
  static constexpr std::array names{"id", "ks"};
  static constexpr std::array numbers{"5", "5.0", "50e-1", "10", "2", "1"};

  const std::string& word() { return dice_.pick(words_); }

  std::string needle() {
    switch (dice_.below(8)) {
      case 0:
        return dice_.pick(numbers);
      case 1:
        return dice_.pick(std::array{"5,", "[5", "\"id\":\"", "\":5", "[]", "true", "7B 22"});
      case 2:
        return "\"" + word() + "\"";
      default:
        return word();
    }
  }

  std::string pattern() {
    std::string pattern;
    for (const char c : needle()) {
      if (c == '5' && !dice_.one_in(4)) {
        pattern += dice_.pick(std::array{"\\d", "[0-9]", "\\d{1}", "\\d+", "\\d{0,2}", "(\\d)"});
        continue;
      }
      if (c == '\\' || c == '[' || c == '.') pattern += '\\';
      pattern += c;
    }
    return pattern + dice_.pick(std::array{"", "", "?", "+", ".*id", "|id"});
  }

  std::string escaped(char32_t character) {
    const auto unit = [this](std::uint32_t value) {
      return dice_.one_in(2) ? formatted("\\u{:04x}", value) : formatted("\\u{:04X}", value);
    };
    if (character <= 0xFFFF) return unit(character);
    return unit(0xD800 + ((character - 0x10000) >> 10U)) + unit(0xDC00 + (character & 0x3FFU));
  }

  /// One of the many ways to store `text` as a JSON string.
  std::string quoted(std::string_view text, bool varied) {
    std::string out = "\"";
    for (char32_t character : text::fold(text)) {
      if (varied && dice_.one_in(4)) character = dice_.pick(text::case_variants(character));
      const std::size_t special = std::u32string_view(U"\"\\\n\t/").find(character);
      if (varied && character == text::replacement_character) {
        out += dice_.pick(std::array{"\xFF", "\xE2\x82", "\\udc00", "\uFFFD"});
      } else if (dice_.one_in(12)) {
        out += escaped(character);
      } else if (special < 4 || (special == 4 && dice_.one_in(2))) {
        out.append({'\\', std::string_view("\"\\nt/")[special]});
      } else {
        text::append_utf8(out, character);
      }
    }
    return out + "\"";
  }

  std::string json(int depth) {
    const std::size_t kind = depth > 0 && !dice_.one_in(4) ? dice_.below(2) : 2 + dice_.below(5);
    if (kind == 2) return dice_.pick(numbers);
    if (kind == 3) return dice_.one_in(2) ? "null" : "true";
    if (kind == 4 && depth > 0) return quoted(json(depth - 1), false);
    if (kind > 3) return quoted(word(), true);
    const std::string gap = dice_.one_in(2) ? " " : "";
    std::string members;
    for (std::size_t left = dice_.below(3); left > 0; --left) {
      if (kind == 0) members += quoted(dice_.pick(names), dice_.one_in(9)).append(":").append(gap);
      members += json(depth - 1).append(gap).append(left > 1 ? "," : "");
    }
    return kind == 0 ? "{" + gap + members + "}" : "[" + gap + members + "]";
  }

  std::optional<std::string> field() {
    if (dice_.one_in(8)) return std::nullopt;
    if (dice_.one_in(8)) return word();
    if (dice_.one_in(8)) return quoted(quoted(json(1), false), false);
    // Padding moves the words across the edges of blocks and vectors.
    const std::string padding(dice_.one_in(6) ? 440 + dice_.below(80) : 0, ' ');
    return padding + json(2) + (dice_.one_in(12) ? "\xC5" : "");
  }

  test::Dice dice_;
  std::array<std::string, 3> words_;
};

TEST(Prefilter, NeverSkipsARecordThatMatches) {
  Generator generator(11);
  std::size_t matched = 0;
  std::size_t skipped = 0;
  for (int round = 0; round < 800; ++round) {
    const std::vector<Sample> samples = generator.samples();
    const Stored stored(samples);
    for (int each = 0; each < 8; ++each) {
      const FilterSpec spec = generator.spec();
      const serde::Serdes serdes = generator.serdes();
      Matcher matcher(must(CompiledFilter::compile(spec)));
      const std::vector<std::int64_t> tested = candidates(matcher, stored, serdes);
      skipped += samples.size() - tested.size();
      for (const wire::RawRecord& raw : stored.records()) {
        if (!must(evaluate(matcher, raw, serdes))) continue;
        if (tested.size() < samples.size()) ++matched;
        ASSERT_TRUE(std::ranges::contains(tested, raw.offset))
            << spec.box.value_or(MainFilter()).text << testing::PrintToString(spec.conditions)
            << " on " << testing::PrintToString(std::tuple(raw.key, raw.value, raw.headers));
      }
    }
  }
  EXPECT_GT(matched, 2000);
  EXPECT_GT(skipped, 10'000);
}

TEST(CostOrder, NeverChangesTheAnswer) {
  Generator generator(12);
  int matched = 0;
  for (int round = 0; round < 600; ++round) {
    const std::vector<Sample> samples = generator.samples();
    const FilterSpec first = generator.spec();
    const FilterSpec second = where(generator.condition());
    FilterSpec both = first;
    both.conditions.insert(both.conditions.begin(), second.conditions.front());
    std::array matchers{Matcher(must(CompiledFilter::compile(first))),
                        Matcher(must(CompiledFilter::compile(second))),
                        Matcher(must(CompiledFilter::compile(both)))};
    const Stored stored(samples);
    for (const wire::RawRecord& raw : stored.records()) {
      const bool expected =
          must(evaluate(matchers[0], raw, {})) && must(evaluate(matchers[1], raw, {}));
      ASSERT_EQ(must(evaluate(matchers[2], raw, {})), expected);
      matched += expected ? 1 : 0;
    }
  }
  EXPECT_GT(matched, 100);
}

}  // namespace
}  // namespace sluice::filter
