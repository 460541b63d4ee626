#include <gmock/gmock.h>

#include "engine/output/support.h"

namespace sluice::output {
namespace {

using aggregate::FieldProfile;
using aggregate::Group;

/// All that the form prints, when each group comes on a page of its own or all on one.
std::string print_groups(const OutputChoice& choice, const query::Search& search,
                         const std::vector<Group>& groups, bool partial = false,
                         bool paged = false) {
  const OutputFormat form = must(choose_form(choice, reading(search)));
  const auto renderer = form.renderer();
  std::string out = form.heading;
  const std::size_t size = paged ? 1 : groups.size();
  for (std::size_t at = 0; at < groups.size(); at += size) {
    aggregate::GroupPage page{std::span(groups).subspan(at, size), groups.front().count};
    page.first = at == 0;
    page.last = at + size == groups.size();
    page.partial = partial;
    must(renderer->render_groups(page, out));
  }
  return out;
}

std::string print_fields(const OutputChoice& choice, bool partial = false) {
  const std::vector<FieldProfile> fields{
      {"$.status", 9999, {{"string", 9990}, {"null", 9}}, {{"\"PAID\"", 9000}, {"\"=1\"", 990}}, 2},
      {"$.items", 10000, {{"array", 10000}}, {}, 0},
      {"$.id", 2000, {{"number", 2000}}, {{"7", 40}}, std::nullopt, 3, "7"},
      {"key", 2, {{"string", 2}}, {}, std::nullopt, 1, "\"k\""},
  };
  const OutputFormat form = must(choose_form(choice, reading({.fields = true})));
  std::string out = form.heading;
  must(form.renderer()->render_fields({fields, 10000, partial}, out));
  return out;
}

TEST(GroupForms, TableHasBarsInProportion) {
  EXPECT_EQ(print_groups({"table", {}, screen_of(44)}, {.by = {"$.city"}, .stats = {"avg:$.n"}},
                         {{{"\"Oslo\""}, 2000, {"2.6666666666666667"}},
                          {{"\"東京\""}, 1050, {"-12.5"}},
                          {{"null"}, 1, {"null"}}}),
            "$.city  COUNT  avg:$.n\n"
            "Oslo    2,000   2.6667  ████████████████████\n"
            "東京    1,050    -12.5  ██████████▌\n"
            "<null>      1   <null>  ▏\n");
}

TEST(GroupForms, TableTellsAStringFromTheValueThatItSpells) {
  std::vector<Group> groups;
  for (const char* each : {"1", R"("1")", R"("<null>")", R"("")", R"("a ")", R"("\u001b")", "[1]"})
    groups.push_back({{each}, 1});
  EXPECT_EQ(print_groups({"table", {}, screen_of(17)}, {.by = {"$.a"}}, groups),
            "$.a       COUNT\n"
            "1             1\n"
            "\"1\"           1\n"
            "\"<null>\"      1\n"
            "\"\"            1\n"
            "\"a \"          1\n"
            "\\u001b        1\n"
            "[1]           1\n");
}

TEST(GroupForms, TableCutsTextAndNeverANumber) {
  const std::string sum = "123456789012345678901234567890.5";
  EXPECT_EQ(print_groups({"table", {}, screen_of(30)}, {.by = {"key"}, .stats = {"sum:$.n"}},
                         {{{"\"abcdefghijklmnop\""}, 1, {sum}}}),
            "key       COUNT                           sum:$.n\n"
            "abcdefg…      1  " +
                sum + "\n");
}

TEST(GroupForms, TableShortensHeadingsAndNeverATime) {
  const query::Search search{
      .by = {"time:5m", "$.customer.city"},
      .stats = {"sum:$.retries", "avg:$.items[*].price", "p99:$.items[*].price"}};
  const std::vector<Group> groups{{{"0", "\"Amsterdam\""}, 2, {"7", "251.125", "499.99"}}};
  EXPECT_EQ(print_groups({"table", {}, screen_of(80)}, search, groups),
            "time:5m                   …mer.city  COUNT  sum:…tries  avg:…price  p99:…price\n"
            "1970-01-01T00:00:00.000Z  Amsterdam      2           7     251.125      499.99\n");
  EXPECT_THAT(print_groups({"table", {}, screen_of(20)}, search, groups),
              testing::HasSubstr("\n1970-01-01T00:00:00.000Z  Amsterd…"));
}

TEST(GroupForms, TimesAreIsoExceptInJson) {
  const query::Search search{.by = {"time:1m"}, .stats = {"max:timestamp", "distinct:timestamp"}};
  const std::vector<Group> groups{{{"60000"}, 2, {"60001", "2"}}};
  EXPECT_THAT(print_groups({"table"}, search, groups),
              testing::HasSubstr("\n1970-01-01T00:01:00.000Z      2  1970-01-01T00:01:00.001Z"
                                 "                   2  █"));
  EXPECT_EQ(print_groups({"csv"}, search, groups),
            "time:1m,count,max:timestamp,distinct:timestamp\n"
            "1970-01-01T00:01:00.000Z,2,1970-01-01T00:01:00.001Z,2\n");
  EXPECT_EQ(print_groups({"json"}, search, groups),
            R"({"by":[60000],"count":2,"stats":{"max:timestamp":60001,"distinct:timestamp":2}})"
            "\n");
}

TEST(GroupForms, EachSaysWhenItIsPartial) {
  const query::Search search{.by = {"$.a"}, .stats = {"sum:$.n"}};
  const std::vector<Group> groups{{{"\"=1\""}, 2, {"-1.5"}}, {{"null"}, 1, {"null"}}};
  const std::string notice = "Partial: the read stopped at a ceiling before the end of its range.";
  EXPECT_EQ(print_groups({"csv"}, search, groups, true, true),
            "$.a,count,sum:$.n\n'=1,2,-1.5\n,1,\n" + notice + ",,\n");
  const std::string table = print_groups({"table"}, search, groups, true, true);
  EXPECT_THAT(table, testing::EndsWith("█\n" + notice + "\n"));
  EXPECT_EQ(std::ranges::count(table, '\n'), 4);
  EXPECT_THAT(print_groups({"json"}, search, groups, true), testing::HasSubstr("\"partial\":true"));
}

TEST(GroupForms, RefusesTheFormsOfRecords) {
  const scan::ReadRequest request = reading({.by = {"key"}});
  for (const OutputChoice& choice : {OutputChoice{"value"}, {"export"}, {"json", "%s"}}) {
    EXPECT_EQ(refusal(choose_form(choice, request)),
              "a summary is printed with --output table, json or csv");
  }
  EXPECT_THAT(refusal(choose_form({"json", {}, to_pipe, {"key"}}, request)),
              testing::StartsWith("--select"));
}

TEST(FieldForms, TableMarksEstimatesAndNeverRoundsUpToAll) {
  EXPECT_EQ(print_fields({"table"}, true),
            "FIELD     TYPES         PRESENT  DISTINCT  COMMONEST VALUES\n"
            "$.status  string, null    99.9%         2  PAID (9,000), =1 (990)\n"
            "$.items   array            100%\n"
            "$.id      number          20.0%      many  7 (40 to 43)\n"
            "key       string          <0.1%      many  such as k\n"
            "(N to M) is an estimate: the field has too many values to count each one.\n"
            "Partial: the read stopped at a ceiling before the end of its range.\n");
}

TEST(FieldForms, TableNeverCutsACount) {
  EXPECT_THAT(print_fields({"table", {}, screen_of(60)}),
              testing::HasSubstr("  2  PAID (9,000), …\n"));
}

TEST(FieldForms, CsvHasTheMembersOfJson) {
  const std::string csv = print_fields({"csv"}, true);
  EXPECT_THAT(csv, testing::StartsWith("path,count,records,types,distinct,top,error,example\n"));
  EXPECT_THAT(csv, testing::HasSubstr(
                       R"($.id,2000,10000,"{""number"":2000}",,"[{""value"":7,""count"":40}]",3,7)"
                       "\n"));
  EXPECT_THAT(csv, testing::EndsWith("of its range.,,,,,,,\n"));
}

}  // namespace
}  // namespace sluice::output
