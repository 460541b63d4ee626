#include "engine/output/form.h"

#include <gmock/gmock.h>

#include "base/text/dice.h"
#include "base/text/printable.h"
#include "engine/output/support.h"
#include "formats/serde/built_in.h"

namespace sluice::output {
namespace {

using namespace std::string_literals;
using namespace std::string_view_literals;

/// As a batch stores them: h=x, h with a null value, and a name and a value that are not UTF-8.
constexpr Bytes awkward_headers = "\x06\x02h\x02x\x02h\x01\x02\xFF\x02\x80";

class FormTest : public PrintingTest {};

TEST_F(FormTest, JsonEmbedsADocumentWithItsDigitsUntouched) {
  EXPECT_EQ(print(json_form(), {.timestamp = 5, .value = "{ \"n\":\n1.10 }"}),
            R"({"topic":"t","partition":2,"offset":7,"timestamp":5,"key":null,"value":{"n":1.10},)"
            R"("headers":[],"keySerde":"string","valueSerde":"string","keySize":-1,"valueSize":13,)"
            R"("keySchemaId":null,"valueSchemaId":null,"notes":[]})"
            "\n");
}

TEST_F(FormTest, JsonKeepsBytesThatAreNotTextAndNotesAFallback) {
  serdes.value = serde::find("int32");
  record.set_masked(true);
  EXPECT_EQ(
      print(json_form(),
            {.timestamp = 5, .key = "\"\x1B", .value = "\xFF", .headers = awkward_headers}),
      R"({"topic":"t","partition":2,"offset":7,"timestamp":5,"key":"\"\u001b","value":"�",)"
      R"("headers":[{"name":"h","value":"x"},{"name":"h","value":null},)"
      R"({"name":"�","value":"�","nameBase64":"/w==","valueBase64":"gA=="}],)"
      R"("keySerde":"string","valueSerde":"string","keySize":2,"valueSize":1,"keySchemaId":null,)"
      R"("valueSchemaId":null,"notes":["value: int32 needs 4 bytes and found 1"],)"
      R"("valueBase64":"/w==","masked":true})"
      "\n");
}

TEST_F(FormTest, CsvTellsNullFromEmptyAndGuardsFormulas) {
  const OutputFormat form = csv_form(to_pipe);
  EXPECT_EQ(form.heading, "topic,partition,offset,timestamp,key,value,headers\n");
  EXPECT_TRUE(form.heading_when_empty);
  EXPECT_EQ(print(form, {.timestamp = 5, .value = ""}), "t,2,7,5,,\"\",\n");
  EXPECT_EQ(print(form, {.timestamp = 5, .key = "-5", .value = "=\"a\";\nb"}),
            "t,2,7,5,-5,\"'=\"\"a\"\";\nb\",\n");
  EXPECT_EQ(
      print(form,
            {.timestamp = 5, .key = "base64:/w==", .value = "\xFF", .headers = "\x02\x02h\x01"}),
      R"(t,2,7,5,'base64:/w==,base64:/w==,"[{""name"":""h"",""value"":null}]")"
      "\n");
  EXPECT_EQ(print(csv_form(to_terminal), {.timestamp = 5, .value = "\x1B[2J"}),
            "t,2,7,5,,\\u001b[2J,\n");
}

TEST_F(FormTest, ValueIsAlwaysOneLine) {
  const OutputFormat form = value_form(to_pipe);
  EXPECT_EQ(print(form, {}), "\n");
  EXPECT_EQ(print(form, {.value = "{ \"a\": 1 }"}), "{ \"a\": 1 }\n");
  EXPECT_EQ(print(form, {.value = "{\r\n \"a\": 1\n}"}), "{\"a\":1}\n");
  EXPECT_EQ(print(form, {.value = "a\r\nb"}), "a\\r\\nb\n");
  EXPECT_EQ(print(form, {.value = "\xFF\x1B"}), "\xFF\x1B\n");
  EXPECT_EQ(print(value_form(to_terminal), {.value = "\xFF\x1B"}), "�\\u001b\n");
}

TEST_F(FormTest, TemplateHasKcatsTokensAndEscapes) {
  const OutputFormat form =
      must(template_form(to_pipe, R"(%t %p %o %T %k %K %s %S %h 5%%\t\x41\q\n)"));
  EXPECT_EQ(print(form, {.timestamp = 5, .value = "\xFF", .headers = awkward_headers}),
            "t 2 7 5  -1 \xFF 1 h=x,h=NULL,\xFF=\x80 5%\tA\\q\n");
  EXPECT_EQ(print(must(template_form(to_pipe, "%R%s")), {.value = "xy"}), "\0\0\0\2xy"s);
  EXPECT_EQ(print(must(template_form(to_terminal, "%s\\n")), {.value = "a\n"}), "a\\n\n");
  EXPECT_EQ(refusal(template_form(to_pipe, "%z")),
            "-f: unknown token %z; the tokens are %s %S %R %k %K %h %t %p %o %T and %%");
}

TEST_F(FormTest, TemplatePrintsDecodedTextAndStoredSizes) {
  serdes.value = serde::find("int32");
  EXPECT_EQ(print(must(template_form(to_pipe, "%s %S")), {.value = "\0\0\1\0"sv}), "256 4");
}

TEST_F(FormTest, ExportSkipsTheSerde) {
  serdes.value = serde::find("int32");
  EXPECT_EQ(print(export_form(),
                  {.timestamp = -1, .key = "\xFF", .value = "abcd", .headers = "\x02\x02h\x01"}),
            R"({"format":1,"topic":"t","partition":2,"offset":7,"timestamp":-1,"keyBase64":"/w==",)"
            R"("value":"abcd","headers":[{"name":"h","value":null}]})"
            "\n");
}

TEST_F(FormTest, TableLinesItsRowsUpUnderItsHeading) {
  const OutputFormat form = must(choose_form({"table"}, reading()));
  EXPECT_EQ(form.heading + print(form, {.timestamp = 5, .key = "東京", .value = "a\nb"}) +
                print(form, {.timestamp = -1, .headers = awkward_headers}),
            "PART      OFFSET  TIME                      KEY             VALUE\n"
            "   2           7  1970-01-01T00:00:00.005Z  東京            a\\nb\n"
            "   2           7                            <null>          "
            "<null>  [h=x]  [h=<null>]  [�=�]\n");
}

TEST_F(FormTest, TableNamesTheTopicWhenThereAreMany) {
  const OutputFormat form = must(choose_form({"table"}, reading({.topics = {"t*"}})));
  EXPECT_EQ(form.heading.substr(0, 26), "TOPIC                 PART");
  EXPECT_EQ(print(form, {}).substr(0, 26), "t                        2");
}

TEST_F(FormTest, TableMakesRoomForTheTopicsThatAreNamed) {
  const OutputFormat form = must(
      choose_form({"table", {}, screen_of(80)}, reading({.topics = {"t", "payments.refunds"}})));
  EXPECT_EQ(form.heading.substr(0, 22), "TOPIC             TIME");
  EXPECT_EQ(print(form, {.timestamp = 0}).substr(0, 22), "t                 1970");
}

TEST_F(FormTest, TableShowsATerminalTheMatchInALongValue) {
  const auto hit =
      must(filter::CompiledFilter::compile({.box = filter::MainFilter{.text = "hit"}}));
  const OutputFormat form = table_form({.terminal = true, .colour = true}, hit, false, false);
  const std::string value = std::string(2000, 'a') + "hit" + std::string(2000, 'b');
  const std::string cut = "\x1B[2m…\x1B[0m";
  EXPECT_EQ(print(form, {.timestamp = 5, .key = "hit", .value = value}),
            "\x1B[2m   2           7  1970-01-01T00:00:00.005Z  \x1B[0mhit             " + cut +
                std::string(60, 'a') + "\x1B[1;31mhit\x1B[0m" + std::string(937, 'b') + cut + "\n");
}

TEST_F(FormTest, TableNarrowsItsColumnsToFitTheScreen) {
  const auto table = [&](std::size_t width, bool show_topic) {
    const OutputFormat form = table_form(screen_of(width), {}, false, show_topic);
    return form.heading +
           print(form, {.timestamp = 5, .key = "k", .value = "abcdefghijklmnopqrstuvwxyz0123456"});
  };
  EXPECT_EQ(table(90, false),
            "PART      OFFSET  TIME                      KEY             VALUE\n"
            "   2           7  1970-01-01T00:00:00.005Z  k               "
            "abcdefghijklmnopqrstuvwxyz012…\n");
  EXPECT_EQ(table(80, false),
            "PART    OFFSET  TIME                  KEY             VALUE\n"
            "   2         7  1970-01-01T00:00:00Z  k               abcdefghijklmnopqrstuvwxy…\n");
  EXPECT_EQ(table(80, true),
            "TOPIC           TIME                  KEY             VALUE\n"
            "t               1970-01-01T00:00:00Z  k               abcdefghijklmnopqrstuvwxy…\n");
}

TEST_F(FormTest, TableKeepsToAnyWidthAndShowsTheMatchWhereThereIsRoom) {
  const auto hit =
      must(filter::CompiledFilter::compile({.box = filter::MainFilter{.text = "hit"}}));
  constexpr std::string_view pieces[] = {"a", "木", "\x1B", "\n", "é", " "};
  test::Dice dice(1);
  const auto noise = [&] { return dice.text(pieces, 1, 90); };
  for (std::size_t width = 1; width <= 200; ++width) {
    const OutputFormat form = table_form(screen_of(width), hit, false, width % 2 == 0);
    const std::string key = noise();
    const std::string value = noise() + "hit" + noise();
    std::string row = print(form, {.key = key, .value = value, .headers = awkward_headers});
    ASSERT_EQ(row.find('\n'), row.size() - 1);
    row.pop_back();
    EXPECT_LE(text::display_width(row), width) << row;
    EXPECT_LE(text::display_width(form.heading.substr(0, form.heading.size() - 1)), width);
    EXPECT_TRUE(width < 120 || row.contains("hit")) << row;
    EXPECT_TRUE(width < 80 || row.ends_with("…") || row.ends_with("[�=�]")) << row;
  }
}

TEST_F(FormTest, TableLeavesRoomForAMatchInAHeader) {
  const auto hit =
      must(filter::CompiledFilter::compile({.box = filter::MainFilter{.text = "hit"}}));
  const std::string value(500, 'v');
  EXPECT_THAT(print(table_form(screen_of(100), hit, true, false),
                    {.value = value, .headers = "\x02\x02h\x06hit"}),
              testing::EndsWith("v…  [h=hit]\n"));
}

TEST_F(FormTest, TableMarksWhatWasNotDecoded) {
  const auto value_cell = [&](Bytes value) {
    return print(table_form(to_pipe, {}, false, false), {.value = value}).substr(60);
  };
  EXPECT_EQ(value_cell("plain words"), "plain words\n");
  EXPECT_EQ(value_cell("\0\0\0\0\7x"sv), "<not decoded> \\u0000\\u0000\\u0000\\u0000\\u0007x\n");
  serdes.value = serde::find("int32");
  EXPECT_EQ(value_cell("\0\0\1\0"sv), "256\n");
  EXPECT_EQ(value_cell("abc"), "<not decoded> abc\n");
}

TEST_F(FormTest, ATemplateOverridesTheName) {
  EXPECT_EQ(print(must(choose_form({"xml", "%o"}, reading())), {}), "7");
  EXPECT_EQ(refusal(choose_form({"xml"}, reading())),
            "--output: expected table, json, value, csv or export");
}

}  // namespace
}  // namespace sluice::output
