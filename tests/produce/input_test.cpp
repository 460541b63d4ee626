#include "produce/input.h"

#include <gmock/gmock.h>

#include "produce/export.h"
#include "produce/line_reader.h"
#include "produce/spool.h"
#include "produce/support.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "text/dice.h"

namespace sluice::produce {
namespace {

using namespace std::string_literals;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using Opener = std::function<std::unique_ptr<Input>(Intake)>;
using Texts = std::vector<std::string>;

Opener lines(const LineOptions& options = {}) {
  return [options](Intake intake) { return line_input(intake, options); };
}

/// The records, then any refusal after a "!".
Texts read_all(const Opener& open, const std::string& bytes, std::size_t piece = 4096,
               Texts* told = nullptr) {
  test::StringFeed feed(bytes, piece);
  test::Warnings warnings;
  const auto input = open({feed, test::idle, warnings.warner});
  Texts found;
  Draft draft;
  Result<bool> more;
  while ((more = input->next(draft)).value_or(false))
    found.push_back(test::sketch(draft.key.bytes, draft.value.bytes, draft.headers));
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
                            {"aé\r\r\n\xEF\xBB\xBF"s + "b\n", clean},
                            {"a\xE9\nb\n", clean},
                            {"\xFF\xFE"s + "a\0\xE9\0\r\0\n\0b\0"s, clean},
                            {"\xFE\xFF\0a\0\xE9\0\n\0b\0\n"s, clean},
                            {"a\0\xE9\0\n\0b\0"s, clean},
                            {"\xFF\xFE\x3D\xD8\x00\xDE"s, {"~|😀"}},
                            {"\xFF\xFE\0\0\x00\xF6\x01\x00"s, {"~|😀"}},
                            {" a \n", {"~| a "}},
                            {"", {}},
                        });
}

TEST(Input, WarnsOnceOfWhatItAssumes) {
  const std::tuple<Opener, std::string, std::string> cases[] = {
      {lines(), "a\n\xE9\n\xE9\n", "line 2: text that is not UTF-8 was read as Windows-1252"},
      {lines(), "a\nb\rc\nd\re\n", "line 2: a CR with no LF"},
      {lines(), R"({"topic":"t","partition":0,"offset":1,"ts":1,"payload":"a"})", "--input json"},
      {lines(), "Key;\"Value\"\nk;v\n", "--input csv"},
      {csv_input, "value\r\n\"a\r\nb\"\r\n\"c\nd\"\r\n", "line 2: a line break in quotes"},
      {csv_input, "key,value\nk,a,\n", "line 2: a delimiter after the last column"},
      {lines(), "a\0\n\0b\0"s, "UTF-16"},
      {json_input, test::repeated("{\"Key\":1,\"value\":2}\n", 2), "member Key"},
      {csv_input, "key,value\na,\nb,\n", "line 2: an empty value cell is a tombstone"},
      {csv_input, "id,value\n1,a\n", "column 1 (id)"},
      {csv_input, "value\n\uFFFD\n", "U+FFFD"},
  };
  for (const auto& [open, bytes, warning] : cases) {
    Texts told;
    read_all(open, bytes, 99, &told);
    EXPECT_THAT(told, ElementsAre(HasSubstr(warning)));
  }
}

TEST(Input, IsQuietAboutWhatIsPlain) {
  const std::pair<Opener, std::string> cases[] = {
      {lines(), "a\rb\r"},
      {lines(), R"(["key","value",1])"},
      {lines({.chosen = true}), "key,value\n"},
      {csv_input, "value\r\n\"a\r\nb\"\r\n"},
      {csv_input, "value\r\"a\nb\"\rc\r"},
  };
  for (const auto& [open, bytes] : cases) {
    Texts told;
    read_all(open, bytes, 99, &told);
    EXPECT_THAT(told, testing::IsEmpty()) << bytes;
  }
}

TEST(Input, ManyFieldsHideNoOtherWarning) {
  std::string heading = "value";
  for (int i = 0; i < 150; ++i) heading += formatted(",c{}", i);
  Texts told;
  read_all(csv_input, heading + "\n,\xE9" + std::string(149, ','), 99, &told);
  ASSERT_EQ(told.size(), 103);
  EXPECT_THAT(std::span(told).last(3),
              ElementsAre(HasSubstr("not shown"), HasSubstr("1252"), HasSubstr("tombstone")));
}

TEST(Lines, EndAtALoneReturnOnlyWhereThereIsNoFeed) {
  expect_cases(lines(), {{"a\rb\nc\n", {"~|a\rb", "~|c"}},
                         {"first\rb\n", {"~|first\rb"}},
                         {"a\r\nb\rc\r\nd\r", {"~|a", "~|b\rc", "~|d"}}});

  // A stream cannot wait to see whether an LF will come.
  test::StringFeed feed("first\rb\nc\rd\n", 1, false);
  test::Warnings warnings;
  const auto input = line_input({feed, test::idle, warnings.warner}, {});
  Texts found;
  for (Draft draft; must(input->next(draft));) found.emplace_back(*draft.value.bytes);
  EXPECT_THAT(found, ElementsAre("first", "b", "c\rd"));
  EXPECT_THAT(warnings.told,
              ElementsAre(HasSubstr("line 2: this line ends in LF"), HasSubstr("line 3: a CR")));
}

TEST(Lines, SplitOffKeys) {
  expect_cases(lines({.key_delimiter = "::"}),
               {{"k::v::w\n::v\nk::\n", {"k|v::w", "|v", "k|"}},
                {"k::v\n\nv\n", {"k|v", "!line 3: the key delimiter is missing"}}});
  expect_cases(lines({.key_delimiter = "\t"}), {{"\t\n \n", {"|"}}});
}

TEST(Lines, AreBytesOnRequest) {
  expect_cases(lines({.binary = true}), {{"\xFF\xFE\0\r\n\n \n"s, {"~|\xFF\xFE\0\r"s, "~| "}}});
  expect_refusals(lines(), {{"ok then\n\x1F\x8B\x08\0\n"s, "line 2: this is not text"},
                            {"\xFF\xFE"s + "a\0\n\0b"s, "line 2: the UTF-16 text ends in"}});
}

TEST(Lines, AreHandedOverWithoutWaitingForMore) {
  test::StringFeed feed("a\nb\r\nc", 1);
  LineReader reader(feed, test::idle);
  EXPECT_EQ(must(reader.next())->bytes, "a");
  EXPECT_EQ(feed.given(), 2);
  EXPECT_EQ(must(reader.next())->bytes, "b");
  EXPECT_EQ(feed.given(), 5);
}

/// Stored exports have this form for ever.
const std::string format_1 =
    R"({"format":1,"topic":"orders","partition":2,"offset":7,"timestamp":1760000000119,"key":"",)"
    R"("valueBase64":"/wDDKA==","headers":[{"name":"hop","value":"é\n\u0000"},)"
    R"({"name":"hop","value":null},{"nameBase64":"/w==","valueBase64":"gA=="}]})"
    "\n";

TEST(Lines, RefuseAnExportUnlessChosen) {
  EXPECT_THAT(read_all(lines(), format_1), ElementsAre(HasSubstr("--input export")));
  Texts told;
  EXPECT_THAT(read_all(lines({.chosen = true}), format_1, 99, &told),
              ElementsAre(testing::StartsWith("~|{")));
  EXPECT_THAT(told, ElementsAre(HasSubstr("--input export")));
  EXPECT_THAT(read_all(lines(), R"({"format":1,"value":"a"})"),
              ElementsAre(R"(~|{"format":1,"value":"a"})"));
}

TEST(Export, KeepsFormat1) {
  const std::string binary = "\xFF\0\xC3\x28"s;
  const std::string hop = "é\n\0"s;
  const wire::RawHeader headers[] = {{"hop", hop}, {"hop", std::nullopt}, {"\xFF", "\x80"}};
  std::string line;
  append_export(line, "orders", 7, {2, 1760000000119, "", binary, headers});
  EXPECT_EQ(line, format_1);

  test::StringFeed feed(format_1);
  test::Warnings warnings;
  const auto input = export_input({feed, test::idle, warnings.warner});
  Draft draft;
  ASSERT_TRUE(must(input->next(draft)));
  EXPECT_EQ(std::tuple(draft.topic, *draft.partition, *draft.offset, *draft.timestamp),
            std::tuple("orders", 2, 7, 1760000000119));
  EXPECT_EQ(test::sketch(draft.key.bytes, draft.value.bytes, draft.headers),
            test::sketch("", binary, headers));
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
    append_export(lines, "t", i, record);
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
          {"{\"value\":\"\xE9\"}", {"~|é"}},
          {R"({"value":1,"partition":-1,"headers":[{"key":"a","value":"b"}]})", {"~|1|a=b"}},
          {R"({"key":"\ud83d\ude00\\ud800","value":["\ud800"]})", {R"(😀\ud800|["\ud800"])"}},
          {R"({"value":["\uFFFD"],"valueBase64":"WyAi/yJd"})", {"~|[ \"\xFF\"]"}},
      });
  expect_refusals(
      json_input,
      {
          {"\n{\"id\":1}", R"(line 2: there is no "value")"},
          {"{\n\"value\":1\n}", "line 1: this is not valid JSON"},
          {R"({"value":"\ud800"})", R"(line 1: a \u escape is a lone surrogate)"},
          {R"({"value":1,"headers":{"a":"\uDC00"}})", R"(line 1: a \u escape)"},
          {R"({"value":"b","valueBase64":"/w=="})", "line 1: value and valueBase64 dis"},
          {R"({"value":["b"],"valueBase64":"WyAi/yJd"})", "line 1: value and value"},
          {R"({"value":1,"key":null,"keyBase64":"/w=="})", "line 1: key and keyBase64"},
          {R"({"value":1,"headers":[{"name":"a","value":"","valueBase64":"/w=="}]})",
           "line 1: a header's value and"},
          {R"({"value":1,"timestamp":"-15m"})", "line 1: timestamp: expected"},
          {"[1]", "line 1: this is not a JSON object"},
          {R"({"value":1,"payload":2})", "line 1: payload repeats"},
          {R"({"value":1,"headers":["a"]})", "line 1: headers: expected"},
          {R"({"value":1,"timestamp":1.5})", "line 1: timestamp: expected"},
          {R"({"payload":null,"payload_error":"x"})", "line 1: kcat could not decode"},
      });
}

TEST(Csv, ReadsAlikeHoweverItWasSaved) {
  const Texts clean = {"k|a,;\"\nb", "~|", "j|~"};
  expect_cases(
      csv_input,
      {
          {"key,value\nk,\"a,;\"\"\nb\"\n,\"\"\nj,\n", clean},
          {"\xEF\xBB\xBFKEY;Value\r\nk;\"a,;\"\"\r\nb\"\r\n\r\n;\r\n;\"\"\r\nj;", clean},
          {"sep=:\r\n\"key\":\"value\"\r\nk:\"a,;\"\"\nb\"\r\n:\"\"\r\nj:\r\n", clean},
          {"\nvalue\tkey\t\t\n\"a,;\"\"\nb\"\tk\t\t\n\"\"\t\t\t\n\tj\t\t\n", clean},
          {"key, value\nk, \"a,;\"\"\nb\"\nkey, value\n, \"\"\nj, \n", clean},
          {"value\n\"a\r\n\n\rb\"\n 5\" \n", {"~|a\r\n\n\rb", "~| 5\" "}},
          {"topic,partition,offset,timestamp,key,value,headers\n"
           ",,,,'=1,''=1,\n,,,,'a,'-5,\n,,,,,=1,\n",
           {"=1|'=1", "'a|'-5", "~|=1"}},
          {"value\n'=1\n", {"~|'=1"}},
          {"\"a, b\",value\n1, x \n", {"~| x "}},
          {"key,Payload\nk,v\n", {"k|v"}},
          {"payload,value\np,v\n", {"~|v"}},
          {"value\na\rb\n", {"~|a\rb"}},
          {"value\r\"a\nb\"\rc\r", {"~|a\nb", "~|c"}},
          {"value,headers\nv,\"[{\"\"name\"\":\"\"a\"\",\"\"value\"\":null}]\"", {"~|v|a=~"}},
          {"", {}},
      });
  expect_refusals(csv_input,
                  {
                      {"k,v\n", "line 1: the first row has to name the columns"},
                      {"value,Value\n", "line 1: two columns are named value"},
                      {"key,value\nk,\"a\nb\"\nk\n", "line 4: the row has 1 cell,"},
                      {"value\nfoo,\n", "line 2: the row has 2 cells"},
                      {"value\n,\n", "line 2: the row has 2 cells"},
                      {"key,value\nk,a,b\n", "line 2: the row has 3 cells"},
                      {"key,value\nk,\"a\nb\n", "line 2: a quote is never closed"},
                      {"key,value\nk,\"a\"b\n", "line 2: cell 2 goes on after its closing quote"},
                      {"timestamp,value\n1.76E+12,a\n", "line 2: timestamp: expected"},
                  });
}

TEST(Feed, GivesOnlyWhatItGaveBeforeWhenRewound) {
  const test::Scratch scratch;
  const auto feed = must(open_feed(scratch.write("f", "abc"), Reads::Twice));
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
  Spool spool;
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
