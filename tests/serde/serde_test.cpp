#include "serde/serde.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/expect.h"

namespace sluice::serde {
namespace {

using test::must;
using test::refusal;
using testing::HasSubstr;
using testing::Not;

Result<std::string> write(std::string_view name, std::string_view text) {
  return must(find(name))->encode(text);
}

std::string hex(std::string_view digits) { return must(write("hex", digits)); }

/// The text, or `-` for none, and then any note in brackets.
std::string read(std::string_view name, Bytes bytes) {
  Scratch scratch;
  const Decoded decoded = must(must(find(name))->decode({.bytes = bytes}, scratch));
  std::string shown(decoded.text.value_or("-"));
  return decoded.note.empty() ? shown : formatted("{} [{}]", shown, decoded.note);
}

TEST(Serde, AnUnknownNameGetsTheList) {
  EXPECT_THAT(refusal(find("int")), HasSubstr("string, int32, int64, uint32, uint64, hex, int16"));
}

TEST(StringSerde, GivesValidTextWithoutCopying) {
  const Bytes bytes = " Zürich\n";
  Scratch scratch;
  EXPECT_EQ(must(string_serde()->decode({.bytes = bytes}, scratch)).text.value_or("").data(),
            bytes.data());
  EXPECT_EQ(must(write("string", bytes)), bytes);
  EXPECT_EQ(read("string", {}), "");
}

TEST(StringSerde, RepairsWithANote) {
  EXPECT_EQ(read("string", "Z\xFCrich"),
            "Z\uFFFDrich [bytes that are not UTF-8 are shown as U+FFFD]");
}

TEST(IntegerSerde, ReadsBigEndian) {
  EXPECT_EQ(read("int32", hex("FF FF FF F9")), "-7");
  EXPECT_EQ(read("uint32", hex("FF FF FF F9")), "4294967289");
  EXPECT_EQ(read("int16", hex("80 00")), "-32768");
  EXPECT_EQ(read("int64", hex("00 00 00 00 00 00 10 92")), "4242");
  EXPECT_EQ(read("uint64", std::string(8, '\xFF')), "18446744073709551615");
}

TEST(IntegerSerde, NotesWrongSizes) {
  EXPECT_EQ(read("int32", "customer-9"), "1668641652 [int32 left 6 of 10 bytes unread]");
  EXPECT_EQ(read("int64", "abc"), "- [int64 needs 8 bytes and found 3]");
  EXPECT_EQ(read("int16", ""), "- [int16 needs 2 bytes and found 0]");
}

TEST(IntegerSerde, WritesWholeNumbers) {
  EXPECT_EQ(must(write("int32", "-7")), hex("FFFFFFF9"));
  EXPECT_EQ(must(write("uint32", " +42\n")), hex("0000002A"));
  EXPECT_EQ(must(write("int64", "-9223372036854775808")), hex("8000000000000000"));
  for (const char* text : {"", "42.0", "1,000", "2147483648", "+-1", "++1", "0x1"}) {
    EXPECT_EQ(refusal(write("int32", text)),
              "int32 takes a whole number from -2147483648 to 2147483647");
  }
  EXPECT_THAT(refusal(write("uint64", "-1")), HasSubstr("from 0 to"));
}

TEST(HexSerde, ReadsAnyBytes) {
  EXPECT_EQ(read("hex", Bytes("\xCA\xFE\0\1", 4)), "CA FE 00 01");
  EXPECT_EQ(read("hex", ""), "");
}

TEST(HexSerde, WritesTheUsualSpellings) {
  for (const char* text : {"CA FE 00 01", "ca:fe:00:01", "#cafe0001", " C AFE\r\n00\t01\n",
                           "0xCA, 0xFE, 0X00, 0x01", "0xcafe0001"}) {
    EXPECT_EQ(hex(text), Bytes("\xCA\xFE\0\1", 4)) << text;
  }
  EXPECT_EQ(hex(""), "");
}

TEST(HexSerde, RefusesWithoutRepeating) {
  EXPECT_THAT(refusal(write("hex", "abc")), HasSubstr("two digits"));
  EXPECT_THAT(refusal(write("hex", "0x1 0x2")), HasSubstr("two digits"));
  EXPECT_THAT(refusal(write("hex", "cafz")), HasSubstr("character 4"));
  EXPECT_THAT(refusal(write("hex", "cafz")), Not(HasSubstr("caf")));
}

TEST(RegistryFraming, NeedsAZeroAnIdAndData) {
  EXPECT_TRUE(looks_registry_framed(hex("00 00 00 00 07 02")));
  EXPECT_TRUE(looks_registry_framed(hex("00 00 01 86 A1 7B 7D")));
  EXPECT_FALSE(looks_registry_framed(hex("00 00 00 2A")));
  EXPECT_FALSE(looks_registry_framed(hex("00 00 00 00 00 00 10 92")));
  EXPECT_FALSE(looks_registry_framed(hex("00 68 00 69 00 21")));
  EXPECT_FALSE(looks_registry_framed("plain text"));
}

}  // namespace
}  // namespace sluice::serde
