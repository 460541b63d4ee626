#include "base/core/text_file.h"

#include <unistd.h>

#include <array>
#include <vector>

#include "base/core/spelling.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice {
namespace {

using namespace std::string_literals;
using test::must;

TEST(TextFile, ReadsEveryEncodingAlike) {
  const std::string clean = "a=é\nb=1";
  for (const std::string& saved : {
           "a=é\nb=1"s,
           "\xEF\xBB\xBF"s + "a=é\r\nb=1",
           "a=é\rb=1"s,
           "a=é\n\xEF\xBB\xBF"s + "b=1",
           "\xFF\xFE"s + "a\0=\0\xE9\0\r\0\n\0b\0=\0\x31\0"s,
           "\xFE\xFF\0a\0=\0\xE9\0\n\0b\0=\0\x31"s,
       }) {
    EXPECT_EQ(must(decode_text(saved)), clean);
  }
}

TEST(TextFile, ReadsWhatAMarkOrANameSays) {
  EXPECT_EQ(must(to_utf8("\xFF\xFE\x3D\xD8\x00\xDE"s)), "😀");
  EXPECT_EQ(must(to_utf8("\xFF\xFE\0\0\x00\xF6\x01\x00"s)), "😀");
  EXPECT_EQ(must(to_utf8("\xA3\xF3\x64\x9F\r\n", "windows-1250")), "Łódź\r\n");
  EXPECT_EQ(must(to_utf8("\xEF\xBB\xBF"s + "é", "windows-1250")), "é");
  EXPECT_EQ(must(to_utf8(std::string(9000, '\xE9'), "latin1")).size(), 18'000);
  for (const char* name : {"", "klingon", "UTF-8//IGNORE"})
    EXPECT_TRUE(test::refusal(to_utf8("a", name)).contains("no such encoding"));
}

TEST(TextDecoder, WaitsForTheRestOfACharacter) {
  TextDecoder decoder = must(TextDecoder::open("UTF-16BE"));
  const std::string saved = "\0a\xD8\x3D\xDE\x00"s;
  for (std::size_t cut = 0; cut < saved.size(); ++cut) {
    std::string text;
    Bytes start = Bytes(saved).substr(0, cut);
    ASSERT_TRUE(decoder.convert(start, text, false));
    Bytes rest = Bytes(saved).substr(cut - start.size());
    ASSERT_TRUE(decoder.convert(rest, text, true));
    EXPECT_EQ(text, "a😀");
  }
}

TEST(TextFile, GuessesNoEncoding) {
  EXPECT_EQ(test::refusal(decode_text("a\nb=\xE9\n")), "line 2 is not UTF-8 text");
  EXPECT_EQ(test::refusal(decode_text("a\0\n\0"s)), "line 1 is not UTF-8 text");
  EXPECT_EQ(test::refusal(decode_text("\xFF\xFE\n\0\x3D\xD8"s)), "line 2 is not UTF-16LE text");
  const test::Scratch scratch;
  EXPECT_TRUE(test::refusal(read_text_file(scratch.write("f", "\xE9")))
                  .ends_with("/f: line 1 is not UTF-8 text; save the file as UTF-8"));
}

TEST(TextFile, KeepsBlankLines) {
  EXPECT_EQ(must(decode_text("a\r\n\r\nb\r\rc\n\n")), "a\n\nb\n\nc\n\n");
  EXPECT_EQ(must(decode_text("")), "");
}

TEST(TextFile, ReadsAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  ASSERT_EQ(::write(ends[1], "a\r\n", 3), 3);
  ::close(ends[1]);
  EXPECT_EQ(must(read_text_file("/dev/fd/" + std::to_string(ends[0]))), "a\n");
  ::close(ends[0]);
}

TEST(TextFile, LeavesABinaryFileAlone) {
  const test::Scratch scratch;
  EXPECT_EQ(must(read_file(scratch.write("f", "\xFF\xFE\0\r\n"s))), "\xFF\xFE\0\r\n"s);
}

TEST(TextFile, NamesWhatItCannotRead) {
  const test::Scratch scratch;
  EXPECT_EQ(read_file(scratch.path("absent")).error().fault, Fault::NotFound);
  EXPECT_TRUE(test::refusal(read_file(scratch.path(""))).ends_with("/: Is a directory"));
  EXPECT_EQ(read_file("/dev/zero").error().fault, Fault::Limit);
}

TEST(Spelling, FindsTheNearName) {
  const std::vector<std::string> known = {"bootstrap", "properties", "properties_file", "key"};
  EXPECT_EQ(near_name("boostrap", known), "bootstrap");
  EXPECT_EQ(near_name("Properties-File", known), "properties_file");
  EXPECT_EQ(near_name("kye", known), "key");
  EXPECT_EQ(near_name("url", known), std::nullopt);
}

}  // namespace
}  // namespace sluice
