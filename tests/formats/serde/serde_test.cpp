#include "formats/serde/serde.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/serde/converting.h"

namespace sluice::serde {
namespace {

using test::must;
using test::refusal;
using testing::HasSubstr;
using testing::Not;

TEST(BuiltIn, ComeInTheOrderOfOffering) {
  std::string names;
  for (const SerdePtr& serde : built_in()) {
    EXPECT_EQ(find(serde->name()), serde);
    names.append(serde->name()).append(" ");
  }
  // A new serde goes at the end.
  EXPECT_THAT(names,
              testing::StartsWith("string int32 int64 uint32 uint64 hex msgpack protobuf-raw "
                                  "consumer-offsets int16 float double uuid base64 "));
  EXPECT_EQ(find("int"), nullptr);
}

TEST(BuiltIn, KeepToTheirTraits) {
  for (const SerdePtr& serde : built_in()) {
    const std::string_view name = serde->name();
    const Traits traits = serde->traits();
    const Result<std::string> written = write(name, "1");
    EXPECT_EQ(traits.read_only, !written && refusal(written).contains("only reads")) << name;
  }
  // A later serde checks its other traits in its own test.
  for (const SerdePtr& serde : built_in().first(14)) {
    const std::string_view name = serde->name();
    EXPECT_EQ(serde->traits().verbatim, name == "string") << name;
    EXPECT_EQ(serde->traits().documents, name == "msgpack" || name == "consumer-offsets") << name;
    EXPECT_EQ(never_shows_numbers(name),
              name == "string" || name == "hex" || name == "base64" || name == "uuid")
        << name;
  }
}

TEST(BuiltIn, ShareOneScratch) {
  Scratch scratch;
  for (const std::string& bytes : {hex("92 01"), std::string(20, 'a'), hex("01"), std::string()}) {
    for (const SerdePtr& serde : built_in()) {
      EXPECT_EQ(shown(must(serde->decode({.bytes = bytes}, scratch))), read(serde->name(), bytes));
    }
  }
}

TEST(BuiltIn, WriteBackWhatTheyShow) {
  const std::pair<const char*, std::size_t> sizes[] = {
      {"int16", 2},  {"int32", 4}, {"uint32", 4}, {"int64", 8},   {"uint64", 8},  {"float", 4},
      {"double", 8}, {"uuid", 16}, {"hex", 5},    {"base64", 30}, {"base64", 31}, {"base64", 32}};
  test::Dice dice(3);
  for (const auto& [name, size] : sizes) {
    for (int round = 0; round < 500; ++round) {
      std::string bytes(size, '\0');
      for (char& byte : bytes) byte = static_cast<char>(dice.below(256));
      const std::string text = read(name, bytes);
      if (text == "NaN") continue;
      ASSERT_EQ(must(write(name, text)), bytes) << name << " " << text;
    }
  }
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
  EXPECT_EQ(must(write("int32", " 42")), hex("0000002A"));
  EXPECT_THAT(refusal(write("uint64", "-1")), HasSubstr("from 0 to"));
}

TEST(RealSerde, ReadsTheFewestDigits) {
  EXPECT_EQ(read("float", hex("3D CC CC CD")), "0.1");
  EXPECT_EQ(read("float", hex("80 00 00 00")), "-0.0");
  EXPECT_EQ(read("float", hex("7F C0 00 00")), "NaN");
  EXPECT_EQ(read("double", hex("3F F8 00 00 00 00 00 00")), "1.5");
  EXPECT_EQ(read("double", hex("FF F0 00 00 00 00 00 00")), "-Infinity");
  EXPECT_EQ(read("float", hex("40 00 00 00 00")), "2.0 [float left 1 of 5 bytes unread]");
  EXPECT_EQ(read("double", hex("40 00 00 00")), "- [double needs 8 bytes and found 4]");
}

TEST(RealSerde, WritesTheUsualSpellings) {
  for (const char* text : {"0.5", " +.5\r\n", "5e-1", "0.05E+1"}) {
    EXPECT_EQ(must(write("float", text)), hex("3F000000")) << text;
  }
  EXPECT_EQ(must(write("double", "-2")), hex("C000000000000000"));
  EXPECT_EQ(must(write("double", "NaN")), hex("7FF8000000000000"));
  EXPECT_EQ(must(write("float", "Infinity")), hex("7F800000"));
  EXPECT_EQ(must(write("float", "1.4E-45")), hex("00000001"));
}

TEST(RealSerde, RefusesWhatItCannotHold) {
  for (const char* text : {"", "1,5", "1.5 kg", "+-1", "0x10", "e5"}) {
    EXPECT_EQ(refusal(write("double", text)),
              "double takes a decimal number, NaN, Infinity or -Infinity");
  }
  for (const char* text : {"1e39", "-1e39", "1e-50"}) {
    EXPECT_EQ(refusal(write("float", text)),
              "the number is too large or too near zero for a float");
  }
}

TEST(UuidSerde, ReadsSixteenBytes) {
  const std::string bytes = hex("00112233 4455 6677 8899 AABBCCDDEEFF");
  const std::string text = "00112233-4455-6677-8899-aabbccddeeff";
  EXPECT_EQ(read("uuid", bytes), text);
  EXPECT_EQ(read("uuid", bytes + "x"), text + " [uuid left 1 of 17 bytes unread]");
  EXPECT_EQ(read("uuid", bytes.substr(1)), "- [uuid needs 16 bytes and found 15]");
  EXPECT_EQ(read("uuid", text), "- [uuid needs 16 bytes and found a UUID that is stored as text]");
}

TEST(UuidSerde, WritesTheUsualSpellings) {
  for (const char* text :
       {" 00112233-4455-6677-8899-AABBCCDDEEFF\n", "00112233445566778899aabbccddeeff",
        "{00112233-4455-6677-8899-aabbccddeeff}",
        "urn:uuid:00112233-4455-6677-8899-aabbccddeeff"}) {
    EXPECT_EQ(must(write("uuid", text)), hex("00112233445566778899AABBCCDDEEFF")) << text;
  }
  for (const char* text : {"", "{}", "1-2-3-4-5", "0011223-34455-6677-8899-aabbccddeeff",
                           "00112233-4455-6677-8899-aabbccddeefg"}) {
    EXPECT_EQ(refusal(write("uuid", text)),
              "uuid takes 32 hex digits, alone or grouped as 8-4-4-4-12");
  }
}

TEST(Base64Serde, ReadsAnyBytesAndWritesTheUsualSpellings) {
  const std::string bytes = hex("FF 00 C3 28");
  EXPECT_EQ(read("base64", bytes), "/wDDKA==");
  EXPECT_EQ(read("base64", ""), "");
  for (const char* text : {"/wDDKA==", "_wDDKA", " /wDD\r\nKA=\r\n=\n"}) {
    EXPECT_EQ(must(write("base64", text)), bytes) << text;
  }
  EXPECT_EQ(must(write("base64", "\n")), "");
  for (const char* text : {"/wDDK", "/w==DDKA", "/wDD*A=="}) {
    EXPECT_THAT(refusal(write("base64", text)), HasSubstr("base64 takes")) << text;
  }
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
