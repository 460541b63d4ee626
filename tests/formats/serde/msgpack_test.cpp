#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/serde/converting.h"

namespace sluice::serde {
namespace {

using test::must;
using test::refusal;
using test::repeated;
using testing::HasSubstr;
using testing::Not;

std::string unpack(std::string_view digits) { return read("msgpack", hex(digits)); }
Result<std::string> pack(std::string_view text) { return write("msgpack", text); }

constexpr std::string_view order =
    R"({"sku":"A-1","qty":3,"price":1.5,"tags":["new",null],"ok":true})";

TEST(Msgpack, ReadsAndWritesADocument) {
  const std::string bytes = hex(
      "85 A3736B75 A3412D31 A3717479 03 A57072696365 CB3FF8000000000000 A474616773 92 A36E6577 C0"
      "A26F6B C3");
  EXPECT_EQ(read("msgpack", bytes), order);
  EXPECT_EQ(must(pack(order)), bytes);
}

TEST(Msgpack, NotesWhatFollowsTheFirstValue) {
  EXPECT_EQ(read("msgpack", R"({"a":1})"), "123 [msgpack left 6 of 7 bytes unread]");
  EXPECT_EQ(unpack("00 00 00 2A"), "0 [msgpack left 3 of 4 bytes unread]");
  EXPECT_EQ(unpack("90 00"), "[] [msgpack left 1 of 2 bytes unread]");
  EXPECT_EQ(unpack("DC 00 00 00"), "[] [msgpack left 1 of 4 bytes unread]");
}

TEST(Msgpack, ShowsWhatJsonLacks) {
  const std::pair<const char*, const char*> cases[] = {
      {"C4 04 FF00C328", R"("/wDDKA==")"},
      {"CA 3DCCCCCD", "0.10000000149011612"},
      {"92 CA7FC00000 CBFFF0000000000000", R"(["NaN","-Infinity"])"},
      {"D6 FF 00000000", R"("1970-01-01T00:00:00Z")"},
      {"D7 FF 1DCD6500 00000001", R"("1970-01-01T00:00:01.125Z")"},
      {"C7 0C FF 000003E8 FFFFFFFFFFFFFFFF", R"("1969-12-31T23:59:59.000001Z")"},
      {"D5 85 0102", R"({"type":-123,"data":"AQI="})"},
      // Timestamps of a wrong size, with too many nanoseconds, and past the year 9999.
      {"D4 FF 01", R"({"type":-1,"data":"AQ=="})"},
      {"D7 FF FFFFFFFC00000000", R"({"type":-1,"data":"/////AAAAAA="})"},
      {"C7 0C FF 00000000 7FFFFFFFFFFFFFFF", R"({"type":-1,"data":"AAAAAH//////////"})"},
      {"84 07 01 C0 02 C3 03 C40101 04", R"({"7":1,"null":2,"true":3,"AQ==":4})"},
      {"82 9201A161 01 810203 02", R"({"[1,\"a\"]":1,"{2:3}":2})"},
      {"A2 61FF 00",
       "\"a\uFFFD\" [msgpack left 1 of 4 bytes unread; bytes that are not UTF-8 are shown as "
       "U+FFFD]"},
  };
  for (const auto& [digits, text] : cases) EXPECT_EQ(unpack(digits), text) << digits;
}

TEST(Msgpack, FalseLengthsGiveNoText) {
  for (const char* digits : {"", "DB FFFFFFFF 61", "C6 FFFFFFFF", "C9 FFFFFFFF 01",
                             "DD FFFFFFFF 01", "DF FFFFFFFF 01 01", "81 A161", "CB 00"}) {
    EXPECT_EQ(unpack(digits), "- [msgpack found a value that is cut short]") << digits;
  }
  EXPECT_EQ(unpack("91 C1"), "- [msgpack found a byte that starts no value]");
}

TEST(Msgpack, NestsAsDeepAsJsonMay) {
  const std::string deepest = repeated("[", json::max_depth) + repeated("]", json::max_depth);
  EXPECT_EQ(read("msgpack", must(pack(deepest))), deepest);
  EXPECT_FALSE(pack("[" + deepest + "]"));
  const std::string too_deep = "- [msgpack found more than 1024 levels of nesting]";
  EXPECT_EQ(unpack(repeated("91", json::max_depth) + "90"), too_deep);
  EXPECT_EQ(unpack(repeated("91", json::max_depth) + "D4 01 01"), too_deep);
  EXPECT_EQ(read("msgpack", std::string(mib, '\x81')), too_deep);
}

TEST(Msgpack, KeysWithinKeysDoNotMultiplyTheirEscapes) {
  const std::string text = unpack(repeated("81", 1000) + "A1 22" + repeated("01", 1000));
  EXPECT_EQ(text, R"({")" + repeated("{", 999) + R"(\"\\\"\")" + repeated(":1}", 999) + R"(":1})");
}

TEST(Msgpack, WritesAnyJsonValue) {
  const std::pair<const char*, const char*> cases[] = {
      {R"( "hello")", "A5 68656C6C6F"},
      {"null\r\n", "C0"},
      {"false", "C2"},
      {"2.0", "CB 4000000000000000"},
      {"1e3", "CB 408F400000000000"},
      {"-0", "00"},
      {"9007199254740993", "CF 0020000000000001"},
      {R"({"\u00e8":[]})", "81 A2C3A8 90"},
  };
  for (const auto& [text, digits] : cases) EXPECT_EQ(must(pack(text)), hex(digits)) << text;
}

TEST(Msgpack, RefusesWithoutRoundingOrRepeating) {
  EXPECT_THAT(refusal(pack("hello")), HasSubstr("not valid JSON"));
  EXPECT_THAT(refusal(pack("hello")), Not(HasSubstr("hello")));
  EXPECT_THAT(refusal(pack("1 2")), HasSubstr("not valid JSON"));
  EXPECT_EQ(refusal(pack(R"({"n":[1,18446744073709551616]})")),
            "$.n[1]: a whole number has to fit in 64 bits");
  EXPECT_EQ(refusal(pack("-9223372036854775809")), "$: a whole number has to fit in 64 bits");
  EXPECT_THAT(refusal(pack("[1e999]")), HasSubstr("$[0]: the number is too large"));
}

TEST(Msgpack, DamagedValuesGiveJsonOrAReason) {
  const std::string samples[] = {must(pack(order)),
                                 hex("83 9201A161 D7FF1DCD650000000001 810203 C40101 07 D5850102")};
  test::Dice dice(5);
  Scratch scratch;
  json::Parser parser;
  for (int round = 0; round < 20'000; ++round) {
    const std::string bytes = mutated(dice.pick(samples), dice);
    const Decoded decoded = must(find("msgpack")->decode({.bytes = bytes}, scratch));
    ASSERT_TRUE(is_json_or_explained(decoded, parser)) << read("hex", bytes);
    ASSERT_EQ(shown(decoded), read("msgpack", bytes)) << "the scratch remembered something";
  }
}

}  // namespace
}  // namespace sluice::serde
