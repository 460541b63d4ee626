#include "kafka/protocol/old_formats.h"

#include <libdeflate.h>

#include "kafka/protocol/batch_builder.h"
#include "support/expect.h"

namespace sluice::wire {
namespace {

using namespace std::string_literals;
using test::must;
using test::refusal;

/// In format 0, with no key.
std::string message(std::int64_t offset, Bytes value, Compression codec = Compression::None) {
  std::string body = "\0"s + static_cast<char>(codec) + "\xff\xff\xff\xff";
  append_big_endian(body, static_cast<std::int32_t>(value.size()));
  body += value;
  std::string out;
  append_big_endian(out, offset);
  append_big_endian(out, static_cast<std::int32_t>(body.size() + 4));
  append_big_endian(out, libdeflate_crc32(0, body.data(), body.size()));
  return out + body;
}

std::int64_t last_offset(Bytes records) {
  return must(parse_batch(must(upgrade_old_formats(records)))).header.last_offset();
}

TEST(OldFormats, StopBeforeANewBatchOrACutMessage) {
  const std::string first = message(4, "a");
  const std::string second = message(5, "b");
  EXPECT_EQ(last_offset(first + second + BatchBuilder().finish()), 5);
  for (std::size_t size = 0; size < second.size(); ++size) {
    EXPECT_EQ(last_offset(first + second.substr(0, size)), 4);
    EXPECT_EQ(must(upgrade_old_formats(second.substr(0, size))), "");
  }
}

TEST(OldFormats, CorruptionIsAnErrorAtItsPlace) {
  std::string rotten = message(5, "b");
  rotten.back() = 'c';
  EXPECT_EQ(last_offset(message(4, "a") + rotten), 4);
  EXPECT_EQ(refusal(upgrade_old_formats(rotten)),
            "the message at offset 5 is corrupt: its checksum is wrong");
  EXPECT_EQ(upgrade_old_formats(message(5, "not gzip", Compression::Gzip)).error().fault,
            Fault::Corrupt);
}

}  // namespace
}  // namespace sluice::wire
