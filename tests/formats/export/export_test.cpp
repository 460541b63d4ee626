#include "formats/export/export.h"

#include <gmock/gmock.h>

#include "formats/export/csv_cell.h"
#include "support/expect.h"

namespace sluice::exports {
namespace {

using namespace std::string_literals;
using test::must;

/// Stored exports have this form for ever.
const std::string format_1 =
    R"({"format":1,"topic":"orders","partition":2,"offset":7,"timestamp":1760000000119,"key":"",)"
    R"("valueBase64":"/wDDKA==","headers":[{"name":"hop","value":"é\n\u0000"},)"
    R"({"name":"hop","value":null},{"nameBase64":"/w==","valueBase64":"gA=="}]})"
    "\n";

TEST(Export, KeepsFormat1) {
  const std::string binary = "\xFF\0\xC3\x28"s;
  const std::string hop = "é\n\0"s;
  const wire::RawHeader headers[] = {{"hop", hop}, {"hop", std::nullopt}, {"\xFF", "\x80"}};
  std::string line;
  append_export(line, "orders", 7, {2, 1760000000119, "", binary, headers});
  EXPECT_EQ(line, format_1);

  EnvelopeParser parser;
  InputRecord record;
  must(read_export(parser, *must(parser.open(format_1)), record));
  EXPECT_EQ(std::tuple(record.topic, *record.partition, *record.offset, *record.timestamp),
            std::tuple("orders", 2, 7, 1760000000119));
  EXPECT_EQ(record.key.bytes, "");
  EXPECT_EQ(record.value.bytes, binary);
  EXPECT_TRUE(std::ranges::equal(record.headers, headers));
}

TEST(Export, WritesNullForWhatIsNotKnown) {
  std::string line;
  append_export(line, "t", std::nullopt, {});
  EXPECT_EQ(line, R"({"format":1,"topic":"t","partition":null,"offset":null,"timestamp":null,)"
                  R"("key":null,"value":null,"headers":[]})"
                  "\n");
}

TEST(Envelope, NamesAJsonMistakeWithoutItsPlace) {
  EnvelopeParser parser;
  EXPECT_EQ(test::refusal(parser.open("{\n\"a\":1,}")), "this is not valid JSON: a trailing comma");
  EXPECT_EQ(test::refusal(parser.open(" ")), "this is not valid JSON: the text is empty");
}

TEST(CsvCell, IsGuardedIfASpreadsheetWouldRunItOrItLooksEncoded) {
  for (const char* cell : {"=1", " +1", "-a", "-", "@a", "\ta", "＝1", "''=1", "base64:AA=="})
    EXPECT_TRUE(needs_formula_guard(cell)) << cell;
  for (const char* cell : {"", "a=1", "-5", "-0.5", "'a"})
    EXPECT_FALSE(needs_formula_guard(cell)) << cell;
}

}  // namespace
}  // namespace sluice::exports
