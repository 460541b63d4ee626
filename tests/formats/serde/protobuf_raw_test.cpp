#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text/utf8.h"
#include "formats/protobuf/output.h"
#include "formats/serde/converting.h"

namespace sluice::serde {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string raw(std::string_view digits) { return read("protobuf-raw", hex(digits)); }

std::string nested(std::string bytes, int depth) {
  for (; depth > 0; --depth) {
    std::string head = "\x0A";
    protobuf::append_varint(head, bytes.size());
    bytes.insert(0, head);
  }
  return bytes;
}

TEST(ProtobufRaw, ShowsWhatIsOnTheWire) {
  const std::pair<const char*, const char*> cases[] = {
      {"08 9601 12 07 74657374696E67 1A 02 0801", "1: 150\n2: \"testing\"\n3: {\n  1: 1\n}"},
      {"08 FFFFFFFFFFFFFFFFFF01", "1: 18446744073709551615"},
      {"09 000000000000F83F 15 01000000", "1: 0x3ff8000000000000\n2: 0x00000001"},
      {"A5 68656C6C6F", "1668: 0x6f6c6c65"},
      {"0A 08 00 0A 22 27 5C 7F C3A8", R"(1: "\000\n\"\'\\\177\303\250")"},
      {"0A 00", "1: {\n}"},
      {"0B 10 01 0C", "1 {\n  2: 1\n}"},
      {"10 03 0D 00000000 08 02 08 01", "1: 2\n1: 1\n1: 0x00000000\n2: 3"},
      {"", ""},
  };
  for (const auto& [bytes, text] : cases) EXPECT_EQ(raw(bytes), text) << bytes;
}

TEST(ProtobufRaw, LeavesOtherDataToTheFallback) {
  for (const char* bytes : {"00 00000001 00 0801", "0A FFFFFFFF0F", "08", "0C", "0B 14"}) {
    EXPECT_THAT(raw(bytes), StartsWith("- [not Protobuf: ")) << bytes;
  }
  EXPECT_THAT(test::refusal(write("protobuf-raw", "1: 1")), HasSubstr("protobuf-raw"));
}

TEST(ProtobufRaw, BoundsNesting) {
  EXPECT_THAT(read("protobuf-raw", nested("", 100)), StartsWith("1: {\n  1: {\n"));
  EXPECT_THAT(read("protobuf-raw", nested("", 5000)), HasSubstr("more than 100 deep"));
  EXPECT_THAT(read("protobuf-raw", std::string(100'000, '\x0B')), HasSubstr("more than 100 deep"));
  EXPECT_THAT(read("protobuf-raw", nested(std::string(mib, '\x08'), 100)), HasSubstr("too large"));
}

TEST(ProtobufRaw, GivesTextOrAReasonForDamagedBytes) {
  const std::string bytes = hex("08 9601 12 03 616263 1A 06 0B 10 01 0C 08 01 25 01020304");
  test::Dice dice(5);
  Scratch scratch;
  for (int i = 0; i < 5000; ++i) {
    const std::string damaged = mutated(bytes, dice);
    const Decoded decoded = test::must(find("protobuf-raw")->decode({.bytes = damaged}, scratch));
    ASSERT_TRUE(decoded.text ? text::is_utf8(*decoded.text) : !decoded.note.empty());
  }
}

}  // namespace
}  // namespace sluice::serde
