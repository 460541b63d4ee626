#include <gmock/gmock.h>

#include "base/text/printable.h"
#include "engine/output/support.h"

namespace sluice::output {
namespace {

class SelectTest : public PrintingTest {
 protected:
  static Result<OutputFormat> selecting(std::string name, std::vector<std::string> targets,
                                        Terminal screen = to_pipe) {
    return choose_form({std::move(name), std::nullopt, screen, std::move(targets)}, reading());
  }
};

TEST_F(SelectTest, JsonHasAMemberForEachTarget) {
  const auto form = must(selecting(
      "json", {"$.n", "$.o", "$.l[*]", "$.gone", "key", "header:h", "offset", "timestamp"}));
  EXPECT_EQ(print(form, {.timestamp = 5,
                         .key = "k",
                         .value = "{\"n\":1.10,\"o\":{ \"a\":\n\"\u009b\" },\"l\":[3]}",
                         .headers = "\x04\x02h\x02x\x02h\x02y"}),
            R"({"$.n":1.10,"$.o":{"a":"\u009b"},"$.l[*]":[3],"$.gone":null,"key":"k",)"
            R"("header:h":["x","y"],"offset":7,"timestamp":5})"
            "\n");
}

TEST_F(SelectTest, CsvGuardsTextAndLeavesNumbersAlone) {
  const auto form = must(selecting("csv", {"$.a", "$.b", "$.c", "$.d", "$['a','b']", "timestamp"}));
  EXPECT_EQ(form.heading, "$.a,$.b,$.c,$.d,\"$['a','b']\",timestamp\n");
  EXPECT_TRUE(form.heading_when_empty);
  EXPECT_EQ(print(form, {.timestamp = 5, .value = R"({"a":"=1","b":-1e3,"c":""})"}),
            R"('=1,-1e3,"",,"[""=1"",-1e3]",1970-01-01T00:00:00.005Z)"
            "\n");
}

TEST_F(SelectTest, TableSharesTheScreenAmongItsColumns) {
  const auto form = must(selecting("table", {"offset", "$.a", "$.b"}, screen_of(40)));
  EXPECT_EQ(form.heading + print(form, {.value = R"({"a":"abcdefghijklmnopq","b":"x\ny"})"}) +
                print(form, {.value = R"({"a":"","b":"abcdefghijklmnopq"})"}) + print(form, {}),
            "offset      $.a            $.b\n"
            "7           abcdefghijkl…  x\\ny\n"
            "7           \"\"             abcdefghijkl…\n"
            "7           <null>         <null>\n");
}

TEST_F(SelectTest, TableMarksTheColumnsThatItHasNoRoomFor) {
  for (std::size_t width = 1; width < 40; ++width) {
    const auto form = must(selecting("table", {"timestamp", "offset", "value"}, screen_of(width)));
    std::string row = print(form, {.timestamp = 5, .value = "a long value"});
    row.pop_back();
    EXPECT_LE(text::display_width(row), width);
    EXPECT_THAT(row, testing::EndsWith("…"));
  }
}

TEST_F(SelectTest, TableTellsAMissingFieldFromAValueThatItCannotRead) {
  const auto form = must(selecting("table", {"$.a"}));
  EXPECT_EQ(print(form, {.value = "{}"}), "<null>\n");
  EXPECT_EQ(print(form, {.value = "{\"a\":"}), "<not JSON>\n");
  EXPECT_EQ(print(form, {.value = "\x1F\x8B\x08"}), "<not decoded>\n");
}

TEST_F(SelectTest, NamesTheTargetsThatNoRecordHad) {
  const auto form = must(selecting("json", {"$.a", "$.b", "$.c"}));
  print(form, {.value = R"({"a":null})"});
  EXPECT_THAT(form.blank_columns(), testing::ElementsAre(1, 2));
  print(form, {.value = R"({"c":1})"});
  EXPECT_THAT(form.blank_columns(), testing::ElementsAre(1));
}

TEST_F(SelectTest, RefusesWhatItCannotPrint) {
  EXPECT_EQ(refusal(selecting("value", {"key"})), "--select goes with --output table, json or csv");
  EXPECT_EQ(refusal(choose_form({"json", "%s", to_pipe, {"key"}}, reading())),
            "--select goes with --output table, json or csv");
  EXPECT_EQ(refusal(selecting("json", {"key", " key"})), "--select 2: it repeats an earlier one");
  EXPECT_EQ(refusal(selecting("json", std::vector<std::string>(33, "key"))),
            "--select: the most is 32 targets");
  const auto misspelt = selecting("json", {"key", "canary"});
  EXPECT_THAT(refusal(misspelt), testing::Not(testing::HasSubstr("canary")));
  EXPECT_EQ(misspelt.error().field(ErrorField::Member), "select[1]");
}

}  // namespace
}  // namespace sluice::output
