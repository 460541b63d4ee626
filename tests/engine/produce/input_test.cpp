#include "engine/produce/input.h"

#include <gmock/gmock.h>

#include "base/text/dice.h"
#include "engine/produce/line_reader.h"
#include "engine/produce/support.h"
#include "engine/spill/spool.h"
#include "formats/export/export.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::produce {
namespace {

using namespace std::string_literals;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using Opener = std::function<std::unique_ptr<RecordInput>(const InputContext&)>;
using Texts = std::vector<std::string>;

Opener with(const Opener& open, const InputOptions& options) {
  return [=](const InputContext& context) {
    return open({context.feed, context.tick, context.warner, options});
  };
}

Opener lines(const InputOptions& options = {}) { return with(line_input, options); }

/// The records, then any refusal after a "!".
Texts read_all(const Opener& open, const std::string& bytes, std::size_t piece = 4096,
               Texts* told = nullptr) {
  test::StringFeed feed(bytes, piece);
  test::Warnings warnings;
  const auto input = open({feed, test::idle, warnings.warner});
  Texts found;
  InputRecord record;
  Result<bool> more;
  while ((more = input->next(record)).value_or(false))
    found.push_back(test::sketch(record.key.bytes, record.value.bytes, record.headers));
  if (!more) found.push_back("!" + more.error().message);
  if (told != nullptr) *told = warnings.told;
  return found;
}

struct Case {
  std::string bytes;
  Texts records;
};

void expect_cases(const Opener& open, const std::vector<Case>& cases) {
  for (const auto& [bytes, records] : cases) {
    for (const std::size_t piece : {1, 3, 4096})
      EXPECT_EQ(read_all(open, bytes, piece), records) << bytes << " in pieces of " << piece;
  }
}

void expect_refusals(const Opener& open,
                     const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [bytes, message] : cases)
    EXPECT_THAT(read_all(open, bytes).back(), testing::StartsWith("!" + message)) << bytes;
}

TEST(Lines, ReadAlikeHoweverTheyWereSaved) {
  const Texts clean = {"~|aé", "~|b"};
  expect_cases(lines(), {
                            {"aé\nb\n", clean},
                            {"aé\nb", clean},
                            {"\xEF\xBB\xBF"s + "aé\r\n\r\n \t\r\nb\r\n\x1A", clean},
                            {"aé\rb\r", clean},
                            {"aé\r\n\xEF\xBB\xBF"s + "b\n", clean},
                            {"\xFF\xFE"s + "a\0\xE9\0\r\0\n\0b\0"s, clean},
                            {"\xFE\xFF\0a\0\xE9\0\n\0b\0\n"s, clean},
                            {"\xFF\xFE\x3D\xD8\x00\xDE"s, {"~|😀"}},
                            {"\xFF\xFE\0\0\x00\xF6\x01\x00"s, {"~|😀"}},
                            {" a \n", {"~| a "}},
                            {"", {}},
                        });
}

TEST(RecordInput, TakesTheEncodingThatItIsTold) {
  const InputOptions polish{.encoding = "windows-1250"};
  expect_cases(lines(polish), {{"\xA3\xF3\x64\x9F\r\n", {"~|Łódź"}},
                               {"\xEF\xBB\xBF"s + "é", {"~|é"}},
                               {"a\nb\x81\nc\n", {"~|a", "!line 2 is not windows-1250 text"}}});
  expect_cases(lines({.encoding = "UTF-16LE"}), {{"a\0\n\0b\0"s, {"~|a", "~|b"}}});
  expect_cases(with(csv_input, polish), {{"value\n\xA3\n", {"~|Ł"}}});
  expect_cases(with(json_input, polish), {{"{\"value\":\"\xA3\"}", {"~|Ł"}}});
}

TEST(RecordInput, GuessesNoEncoding) {
  const std::string advice = " is not UTF-8 text: name its encoding with --encoding NAME";
  expect_refusals(lines(), {{"a\n\xA3\xF3\n", "line 2" + advice}, {"a\0\n\0"s, "line 1" + advice}});
  expect_refusals(csv_input, {{"value\n\"a\n\xA3\"\n", "line 3" + advice}});
  expect_refusals(json_input, {{"{\n\"value\":\"\xE9\"}", "line 2" + advice}});
}

TEST(RecordInput, WarnsOnceOfWhatItLeavesOut) {
  const InputOptions lenient{.lenient = true};
  const std::tuple<Opener, std::string, std::string> cases[] = {
      {csv_input, "key,value\nk,a,\n", "line 2: a delimiter after the last column"},
      {csv_input, "Orders\nkey,value\nk,a\n", "line 2 names the columns"},
      {with(json_input, lenient), test::repeated("{\"Key\":1,\"value\":2}\n", 2), "member Key"},
      {with(csv_input, lenient), "id,value\n1,a\n", "column id"},
      {with(csv_input, lenient), ",value\n1,a\n2,b\n", "column 1 has no name"},
      {csv_input, "topic,partition,offset,timestamp,key,value,headers\n,,,,,\uFFFD,\n", "U+FFFD"},
  };
  for (const auto& [open, bytes, warning] : cases) {
    Texts told;
    EXPECT_THAT(read_all(open, bytes, 99, &told).back(), testing::Not(testing::StartsWith("!")));
    EXPECT_THAT(told, ElementsAre(HasSubstr(warning)));
  }
}

TEST(RecordInput, IsQuietAboutWhatIsPlain) {
  const std::pair<Opener, std::string> cases[] = {
      {lines(), "a\rb\r"},
      {lines(), R"(["key","value",1])"},
      {lines({.chosen = true}), "key,value\n"},
      {csv_input, "value\r\n\"a\r\nb\"\r\n"},
      {csv_input, "value\r\"a\nb\"\rc\r"},
  };
  for (const auto& [open, bytes] : cases) {
    Texts told;
    EXPECT_THAT(read_all(open, bytes, 99, &told).back(), testing::StartsWith("~|"));
    EXPECT_THAT(told, testing::IsEmpty()) << bytes;
  }
}

TEST(RecordInput, ManyFieldsHideNoOtherWarning) {
  std::string heading = "value";
  for (int i = 0; i < 150; ++i) heading += formatted(",c{}", i);
  Texts told;
  read_all(with(csv_input, {.lenient = true}), heading + "\nv" + std::string(151, ','), 99, &told);
  ASSERT_EQ(told.size(), 102);
  EXPECT_THAT(std::span(told).last(2), ElementsAre(HasSubstr("not shown"), HasSubstr("delimiter")));
}

TEST(Lines, EndAtALoneReturnOnlyIfAllDo) {
  expect_refusals(lines(), {{"a\rb\nc\n", "line 2: the input has both LF and a lone CR"},
                            {"a\r\nb\rc\r\n", "line 2: the input has both"}});
}

TEST(Lines, KeepAJsonObjectWhole) {
  expect_cases(lines(),
               {{"{\r\n  \"a\": [1.10,\n\n {\"b\": \"} \\\" {\"}]\r\n}\r\n{ \"c\": 1 }\n {\n}",
                 {R"(~|{"a":[1.10,{"b":"} \" {"}]})", R"(~|{ "c": 1 })", "~|{}"}},
                {"[INFO] a\n[WARN] {\n", {"~|[INFO] a", "~|[WARN] {"}},
                {"f()\n{\n}\n", {"~|f()", "~|{", "~|}"}}});
  expect_cases(lines({.chosen = true}), {{"{\n}\n", {"~|{", "~|}"}}});
  expect_refusals(lines(),
                  {{"{\"a\":1}\n{\"a\":1\n{\"a\":2}\n", "line 2: this is not valid JSON"},
                   {"{\"broken\": ", "line 1: this is not valid JSON: the text ends early"},
                   {"{\n} x\n", "line 1: more follows"},
                   {"[\n {}\n]\n", "line 1: this looks like a JSON array"}});
}

TEST(Lines, RefuseWhatIsPlainlyAnotherForm) {
  expect_refusals(lines(), {{"Key;\"Value\"\nk;v\n", "line 1: this looks like CSV"},
                            {R"({"topic":"t","partition":0,"offset":1,"ts":1,"payload":"a"})",
                             "line 1: this looks like kcat -J"}});
}

TEST(Csv, RefusesAFirstRowThatLooksLikeData) {
  expect_refusals(with(csv_input, {}),
                  {{"1,Ann,5\n2,Bob,6\n", "line 1: the first row has a number"}});
  expect_cases(with(csv_input, {.as_values = true}),
               {{"a,2025\nx,y\n", {R"(~|{"a":"x","2025":"y"})"}}});
}

TEST(Lines, SplitOffKeys) {
  expect_cases(lines({.key_delimiter = ","}), {{"key,value\n", {"key|value"}}});
  expect_cases(lines({.key_delimiter = "::"}),
               {{"k::v::w\n::v\nk::\n", {"k|v::w", "|v", "k|"}},
                {"k::v\n\nv\n", {"k|v", "!line 3: the key delimiter is missing"}}});
  expect_cases(lines({.key_delimiter = "\t"}), {{"\t\n \n", {"|"}}});
}

TEST(Lines, AreBytesOnRequest) {
  expect_cases(lines({.binary = true}), {{"\xFF\xFE\0\r\n\n \n"s, {"~|\xFF\xFE\0\r"s, "~| "}}});
  expect_refusals(lines(), {{"ok then\n\x1F\x8B\x08\0\n"s, "line 2 is not UTF-8 text"},
                            {"\xFF\xFE"s + "a\0\n\0b"s, "line 2 is not UTF-16LE text"}});
}

TEST(Lines, AreHandedOverWithoutWaitingForMore) {
  test::StringFeed feed("a\nb\r\nc", 1);
  LineReader reader(feed, test::idle);
  EXPECT_EQ(must(reader.next())->bytes, "a");
  EXPECT_EQ(feed.given(), 2);
  EXPECT_EQ(must(reader.next())->bytes, "b");
  EXPECT_EQ(feed.given(), 5);
}

/// One line of an export.
const std::string format_1 =
    R"({"format":1,"topic":"orders","partition":2,"offset":7,"timestamp":1760000000119,"key":"",)"
    R"("valueBase64":"/wDDKA==","headers":[{"name":"hop","value":"é\n\u0000"},)"
    R"({"name":"hop","value":null},{"nameBase64":"/w==","valueBase64":"gA=="}]})"
    "\n";

TEST(Lines, RefuseAnExportUnlessChosen) {
  EXPECT_THAT(read_all(lines(), format_1), ElementsAre(HasSubstr("--input export")));
  EXPECT_THAT(read_all(lines({.chosen = true}), format_1), ElementsAre(testing::StartsWith("~|{")));
  EXPECT_THAT(read_all(lines(), R"({"format":1,"value":"a"})"),
              ElementsAre(R"(~|{"format":1,"value":"a"})"));
}

TEST(Export, LosesNoBytes) {
  const Texts pieces = {"a",    "\0"s, "\n",     "\r",     "\"",     "\\",   "\x7F",         "\xFF",
                        "\xC3", "é",   "\u2028", "\uFEFF", "\uFFFD", "\x1B", "\xED\xA0\x80", "😀"};
  test::Dice dice(1);
  std::string lines;
  Texts records;
  for (int i = 0; i < 2000; ++i) {
    const Texts texts = {dice.text(pieces, 0, 3), dice.text(pieces, 0, 3), dice.text(pieces, 0, 3)};
    const auto some = [&] { return dice.one_in(5) ? NullableBytes() : dice.pick(texts); };
    std::vector<wire::RawHeader> headers(dice.below(3));
    for (auto& header : headers) header = {dice.pick(texts), some()};
    const client::Outgoing record{0, i, some(), some(), headers};
    exports::append_export(lines, "t", i, record);
    records.push_back(test::sketch(record.key, record.value, headers));
  }
  EXPECT_EQ(read_all(export_input, lines), records);
  EXPECT_EQ(read_all(json_input, lines), records);
}

TEST(Export, RefusesWhatItCannotTrust) {
  expect_refusals(
      export_input,
      {
          {format_1 + R"({"format":2,"data":[]})", "line 2: this export has format 2"},
          {R"({"format":"1","key":null,"value":null})", "line 1: format: expected"},
          {R"({"key":null,"value":null})", "line 1: this is not an export"},
          {format_1.substr(0, 90), "line 1: this is not valid JSON"},
          {R"({"format":1,"key":null,"value":"\udc00"})", R"(line 1: a \u escape)"},
          {R"({"format":1,"key":null})", "line 1: an export has either value or valueBase64"},
          {R"({"format":1,"key":null,"value":{}})", "line 1: value: expected a string or null"},
          {R"({"format":1,"key":null,"valueBase64":"*"})", "line 1: valueBase64 is not Base64"},
          {R"({"format":1,"key":null,"valueBase64":null})", "line 1: valueBase64 is not Base64"},
          {R"({"format":1,"key":null,"value":"","heders":[]})", "line 1: an export has no member"},
          {R"({"format":1,"key":null,"value":"","offset":-1})", "line 1: offset: expected"},
          {"{\"format\":1,\"key\":null,\"value\":\"\xE9\"}", "line 1: an export is UTF-8"},
      });
}

TEST(Json, ReadsSluiceAndKcatLines) {
  expect_cases(
      json_input,
      {
          {R"({"key":5,"value":{"n":9007199254740993.10}})", {R"(5|{"n":9007199254740993.10})"}},
          {R"({"key":"","value":null})", {"|~"}},
          {R"({"value":"null","headers":{"a":"1","b":null}})", {"~|null|a=1|b=~"}},
          {R"({"value":"\uFFFD","valueBase64":"/w==","headers":[{"name":"a","value":"b"}]})",
           {"~|\xFF|a=b"}},
          {R"({"ts":1,"broker":1,"headers":["h","a","h",null],"key":null,"payload":"{\"k\":7}"})",
           {R"(~|{"k":7}|h=a|h=~)"}},
          {"{\"ts\":1,\"broker\":1,\"key\":\"é\",\"payload\":\"\xFF\\u0000\"}", {"é|\xFF\0"s}},
          {"[{\n\"value\":1\n},{\"value\":2}\n]", {"~|1", "~|2"}},
          {R"({"value":1,"partition":-1,"headers":[{"key":"a","value":"b"}]})", {"~|1|a=b"}},
          {R"({"key":"\ud83d\ude00\\ud800","value":["\ud800"]})", {R"(😀\ud800|["\ud800"])"}},
          {R"({"value":["\uFFFD"],"valueBase64":"WyAi/yJd"})", {"~|[ \"\xFF\"]"}},
      });
  expect_refusals(
      json_input,
      {
          {"{\"value\":1}\n{\"id\":1}", R"(line 2: there is no "value")"},
          {R"({"key":"k"})", R"(line 1: there is no "value")"},
          {R"({"key":"k","vaule":1})", R"(line 1: there is no "value")"},
          {R"({"kye":"k","value":1})", "line 1: a record has no member kye (did you mean key?)"},
          {R"({"value":1,"value":2})", "line 1: value repeats"},
          {R"({"value":"\ud800"})", R"(line 1: a \u escape is a lone surrogate)"},
          {R"({"value":1,"headers":{"a":"\uDC00"}})", R"(line 1: a \u escape)"},
          {R"({"value":"b","valueBase64":"/w=="})", "line 1: value and valueBase64 dis"},
          {R"({"value":["b"],"valueBase64":"WyAi/yJd"})", "line 1: value and value"},
          {R"({"value":1,"key":null,"keyBase64":"/w=="})", "line 1: key and keyBase64"},
          {R"({"value":1,"headers":[{"name":"a","value":"","valueBase64":"/w=="}]})",
           "line 1: a header's value and"},
          {R"({"value":1,"timestamp":"-15m"})", "line 1: timestamp: expected"},
          {"1", "line 1: this is not a JSON object"},
          {R"({"value":1,"payload":2})", "line 1: payload repeats"},
          {R"({"value":1,"headers":["a"]})", "line 1: headers: expected"},
          {R"({"value":1,"timestamp":1.5})", "line 1: timestamp: expected"},
          {R"({"payload":null,"payload_error":"x"})", "line 1: kcat could not decode"},
      });
}

TEST(Json, TakesPlainValuesInAnyLayout) {
  const Texts two = {R"(~|{"id":1})", R"(~|{"id":"]"})"};
  expect_cases(json_input, {{"{\"id\":1}\n{\"id\":\"]\"}\n", two},
                            {R"({"id":1}{"id":"]"})", two},
                            {R"([{"id":1},{"id":"]"}])", two},
                            {"[\r\n {\r\n  \"id\": 1\r\n }\r\n, {\"id\":\"]\"}\r\n]\r\n", two},
                            {R"([1, "a,b", [2],null])", {"~|1", R"(~|"a,b")", "~|[2]", "~|null"}},
                            {"{\"id\":1}\n{\"value\":2}", {two[0], R"(~|{"value":2})"}},
                            {" [ ] ", {}}});
  expect_cases(with(json_input, {.as_values = true}), {{R"({"value":2})", {R"(~|{"value":2})"}}});
  expect_refusals(json_input, {{"[{},\n{}\n", "line 2: the input ends before its array does"},
                               {"[{}\n{}]", "line 2: not valid JSON: a comma or ]"},
                               {"[{},]", "line 1: this is not valid JSON"},
                               {"[1]\n[2]", "line 2: more follows the array"}});
}

TEST(Csv, ReadsAlikeHoweverItWasSaved) {
  const Texts clean = {"k|a,;\"\nb", "~|", "j|~"};
  expect_cases(
      with(csv_input, {.empty_value = EmptyValue::Tombstone}),
      {
          {"key,value\nk,\"a,;\"\"\nb\"\n,\"\"\nj,\n", clean},
          {"\xEF\xBB\xBFKEY;Value\r\nk;\"a,;\"\"\nb\"\r\n\r\n;\r\n;\"\"\r\nj;", clean},
          {"sep=:\r\n\"key\":\"value\"\r\nk:\"a,;\"\"\nb\"\r\n:\"\"\r\nj:\r\n", clean},
          {"\nvalue\tkey\t\t\n\"a,;\"\"\nb\"\tk\t\t\n\"\"\t\t\t\n\tj\t\t\n", clean},
          {"key, value\nk, \"a,;\"\"\nb\"\nkey, value\n, \"\"\nj, \n", clean},
          {"value\n\"a\r\n\n\rb\"\n 5\" \n", {"~|a\r\n\n\rb", "~| 5\" "}},
          {"value\r\n\"a\r\nb\"\r\n", {"~|a\r\nb"}},
          {"topic,partition,offset,timestamp,key,value,headers\n"
           ",,,,'=1,''=1,\n,,,,'a,'-5,\n,,,,,=1,\n,,,,'base64:/w==,base64:/w==,\n",
           {"=1|'=1", "'a|'-5", "~|=1", "base64:/w==|\xFF"}},
          {"value\n'=1\nbase64:/w==", {"~|'=1", "~|base64:/w=="}},
          {"key,Payload\nk,v\n", {"k|v"}},
          {"value\r\"a\nb\"\rc\r", {"~|a\nb", "~|c"}},
          {"value,headers\nv,\"[{\"\"name\"\":\"\"a\"\",\"\"value\"\":null}]\"", {"~|v|a=~"}},
          {"", {}},
      });
  expect_refusals(csv_input,
                  {
                      {"key,vaule\n", R"(line 1: there is no "value")"},
                      {"key,value,currency\nk,5,EUR\n", "line 1: a record has no column currency"},
                      {"payload,value\np,v\n", "line 1: a record has no column payload"},
                      {"value,Value\n", "line 1: two columns are named value"},
                      {"id,name,id\n", "line 1: two columns are named id"},
                      {"id,,name\n1,x,a\n", "line 2: column 2 has no name"},
                      {"net, in EUR;name\n", "line 1: the heading has more than one of"},
                      {"key,value\nk,\"a\nb\"\nk\n", "line 4: the row has 1 cell,"},
                      {"value\nfoo,\n", "line 2: the row has 2 cells"},
                      {"value\n,\n", "line 2: the row has 2 cells"},
                      {"key,value\nk,a,b\n", "line 2: the row has 3 cells"},
                      {"key,value\nk,\"a\nb\n", "line 2: a quote is never closed"},
                      {"key,value\nk,\"a\"b\n", "line 2: cell 2 goes on after its closing quote"},
                      {"timestamp,value\n1.76E+12,a\n", "line 2: timestamp: expected"},
                      {"offset,value\n1.5,a\n", "line 2: offset: expected"},
                  });
}

TEST(Csv, AnEmptyValueCellIsAmbiguous) {
  const std::string rows = "key,value\nk,\n";
  EXPECT_THAT(read_all(csv_input, rows),
              ElementsAre(testing::AllOf(HasSubstr("line 2"), HasSubstr("--empty-value tombstone"),
                                         HasSubstr("--empty-value text"))));
  expect_cases(with(csv_input, {.empty_value = EmptyValue::Text}), {{rows, {"k|"}}});
  expect_cases(csv_input,
               {{"topic,partition,offset,timestamp,key,value,headers\nt,0,7,1,k,,\n", {"k|~"}}});
}

TEST(Csv, RowsBecomeObjects) {
  const Texts one = {R"(~|{"id":"007","Name":"a, b","note":null})"};
  expect_cases(csv_input, {{"id,Name,note\n007,\"a, b\",\n", one},
                           {"Orders;;\n;;\n\"May, 2026\"\nid;Name;note\n007;a, b;\n", one},
                           {"id\n1\n\n2\n", {R"(~|{"id":"1"})", R"(~|{"id":"2"})"}},
                           {"id,\"a\nb\"\n1,2\n", {R"(~|{"id":"1","a\nb":"2"})"}}});
  EXPECT_EQ(read_all(csv_input, "id\n" + test::repeated("1\n", 50)).size(), 50);
  expect_cases(with(csv_input, {.skip_lines = 1}),
               {{"Made,today\nid,Name,note\n007,\"a, b\",", one}});
  expect_cases(with(csv_input, {.as_values = true, .delimiter = ';'}),
               {{"a,b;value\n1,2;3\n", {R"(~|{"a,b":"1,2","value":"3"})"}}});
}

TEST(Feed, GivesOnlyWhatItGaveBeforeWhenRewound) {
  const test::Scratch scratch;
  const auto feed = must(open_feed(scratch.write("f", "abc"), Passes::Twice));
  EXPECT_EQ(must(feed->next(test::idle)), "abc");
  EXPECT_EQ(must(feed->next(test::idle)), "");
  feed->rewind();
  scratch.write("f", "abcdef");
  EXPECT_EQ(must(feed->next(test::idle)), "abc");
  EXPECT_EQ(must(feed->next(test::idle)), "");
  feed->rewind();
  scratch.write("f", "");
  EXPECT_THAT(test::refusal(feed->next(test::idle)), HasSubstr("shrank"));
}

TEST(Spool, ReadsAcrossItsFileAndItsMemory) {
  spill::Spool spool;
  must(spool.append(std::string(5 * mib, 'a') + "bc"));
  must(spool.append("def"));
  std::string bytes;
  must(spool.read(5 * mib - 1, 5, bytes));
  EXPECT_EQ(bytes, "abcde");
  must(spool.read(5 * mib + 3, 2, bytes));
  EXPECT_EQ(bytes, "ef");
}

}  // namespace
}  // namespace sluice::produce
