#include "kafka/protocol/batch.h"

#include <limits>
#include <random>
#include <vector>

#include "kafka/protocol/batch_builder.h"
#include "kafka/protocol/records.h"
#include "support/expect.h"

namespace sluice::wire {
namespace {

using test::must;
using test::refusal;

std::string sample() {
  BatchBuilder builder;
  const std::vector<RawHeader> headers = {{"hop", "a"}, {"hop", std::nullopt}, {"", ""}};
  builder.add(10, 500, "k", "first", headers);
  builder.add(11, 400, std::nullopt, "");
  builder.add(15, 900, "", std::nullopt);
  return builder.finish();
}

/// Reads a copy of exactly the right size, so that a sanitizer sees any overrun.
Result<int> count_records(const BatchHeader& header, Bytes records) {
  const std::vector<char> copy(records.begin(), records.end());
  RecordReader reader(header, {copy.data(), copy.size()});
  int count = 0;
  for (RawRecord record; reader.next(record); ++count) {
    HeaderReader headers(record.headers);
    for (RawHeader each; headers.next(each);) EXPECT_LE(each.name.size(), copy.size());
    SLUICE_TRY(headers.status());
  }
  SLUICE_TRY(reader.status());
  return count;
}

TEST(BatchReader, TellsAPartialBatchFromWholeOnes) {
  const std::string one = sample();
  for (std::size_t cut = 0; cut < one.size(); ++cut) {
    const std::string bytes = one + one.substr(0, cut);
    BatchReader reader(bytes);
    EXPECT_EQ(must(reader.next())->bytes, one);
    EXPECT_FALSE(must(reader.next()));
    EXPECT_EQ(reader.rest().size(), cut);
    EXPECT_EQ(reader.partial_size(), cut < 12 ? std::nullopt : std::optional(one.size()));
  }
}

TEST(BatchReader, LeavesOldFormatsToAnotherSource) {
  for (const char magic : {'\0', '\1'}) {
    std::string bytes = sample();
    bytes[16] = magic;
    EXPECT_EQ(parse_batch(bytes).error().fault, Fault::Unsupported);
  }
}

TEST(BatchReader, RefusesImpossibleHeaders) {
  const auto fault_with = [](std::size_t at, auto value) {
    std::string bytes = sample();
    store_big_endian(bytes.data() + at, value);
    const auto batch = BatchReader(bytes).next();
    return batch ? std::nullopt : std::optional(batch.error().fault);
  };
  EXPECT_EQ(fault_with(0, std::int64_t{-1}), Fault::Corrupt);
  EXPECT_EQ(fault_with(0, std::numeric_limits<std::int64_t>::max() - 5), Fault::Corrupt);
  EXPECT_EQ(fault_with(8, -1), Fault::Corrupt);
  EXPECT_EQ(fault_with(8, 48), Fault::Corrupt);
  EXPECT_EQ(fault_with(16, std::int8_t{3}), Fault::Corrupt);
  EXPECT_EQ(fault_with(21, std::int16_t{5}), Fault::Corrupt);
  EXPECT_EQ(fault_with(23, -1), Fault::Corrupt);
  EXPECT_EQ(fault_with(57, -1), Fault::Corrupt);
  EXPECT_EQ(fault_with(57, 7), Fault::Corrupt);
}

TEST(Batch, ChecksumCoversEveryByteAfterIt) {
  const std::string good = sample();
  Batch batch = must(parse_batch(good));
  must(check_crc(batch));
  for (std::size_t at = 21; at < good.size(); ++at) {
    std::string bad = good;
    bad[at] ^= 1;
    batch.bytes = bad;
    EXPECT_EQ(refusal(check_crc(batch)),
              "the batch at offset 10 is corrupt: its checksum is wrong");
  }
}

TEST(Batch, AMarkerNeedsAType) {
  const auto marker_with = [](NullableBytes key) {
    BatchBuilder builder(BatchHeader{.attributes = BatchHeader::control_bit});
    builder.add(0, 0, key, "");
    return marker_of(must(parse_batch(builder.finish())));
  };
  EXPECT_EQ(must(marker_with(Bytes("\0\0\0\2", 4))), Marker::Other);
  EXPECT_FALSE(marker_with("ab"));
  EXPECT_FALSE(marker_with(std::nullopt));
}

TEST(RecordReader, EnforcesTheCount) {
  const std::string bytes = sample();
  Batch batch = must(parse_batch(bytes));
  EXPECT_EQ(must(count_records(batch.header, batch.payload())), 3);
  batch.header.record_count = 2;
  EXPECT_TRUE(refusal(count_records(batch.header, batch.payload())).contains("more records"));
  batch.header.record_count = 4;
  EXPECT_TRUE(refusal(count_records(batch.header, batch.payload())).contains("fewer records"));
}

TEST(RecordReader, RefusesOffsetsThatRepeatOrPassTheBatch) {
  BatchBuilder builder;
  builder.add(0, 0, "k", "v");
  const std::string record = builder.finish().substr(BatchHeader::size);
  EXPECT_FALSE(count_records({.last_offset_delta = 1, .record_count = 2}, record + record));
  EXPECT_FALSE(count_records({.last_offset_delta = 4, .record_count = 3},
                             sample().substr(BatchHeader::size)));
}

TEST(RecordReader, RefusesEveryTruncation) {
  const std::string bytes = sample();
  const Batch batch = must(parse_batch(bytes));
  for (std::size_t size = 0; size < batch.payload().size(); ++size) {
    EXPECT_FALSE(count_records(batch.header, batch.payload().substr(0, size))) << size;
  }
}

TEST(RecordReader, DamagedBytesGiveEveryRecordOrAnError) {
  const std::string bytes = sample();
  const Batch batch = must(parse_batch(bytes));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 20'000; ++round) {
    std::string records(batch.payload());
    for (int i = 0; i <= round % 3; ++i)
      records[random() % records.size()] = static_cast<char>(random());
    const auto count = count_records(batch.header, records);
    EXPECT_TRUE(count ? *count == 3 : count.error().fault == Fault::Corrupt);
  }
}

TEST(HeaderReader, RefusesCorruption) {
  // A negative count, a missing header, a null name, a value past the end, a byte too many.
  for (const Bytes bytes : {"\x01", "\x02", "\x02\x01\x01", "\x02\x02k\x04v", "\x02\x02k\x01x"}) {
    HeaderReader reader(bytes);
    for (RawHeader header; reader.next(header);) EXPECT_EQ(header.name, "k");
    EXPECT_FALSE(reader.status());
  }
}

TEST(BatchBuilder, KeepsExtremeTimestampsAndGaps) {
  using Limits = std::numeric_limits<std::int64_t>;
  BatchBuilder builder;
  builder.add(5, Limits::max(), "a", "b");
  EXPECT_FALSE(builder.accepts(5));
  EXPECT_FALSE(builder.accepts(5 + (1LL << 31)));
  builder.add(4 + (1LL << 31), Limits::min(), "c", "d");

  const std::string bytes = builder.finish();
  const Batch batch = must(parse_batch(bytes));
  RecordReader reader(batch.header, batch.payload());
  RawRecord record;
  ASSERT_TRUE(reader.next(record) && reader.next(record));
  EXPECT_EQ(record.offset, 4 + (1LL << 31));
  EXPECT_EQ(record.timestamp, Limits::min());
  EXPECT_TRUE(builder.accepts(0));
}

TEST(BatchBuilder, AnEmptyBatchHasNoCodec) {
  const std::string bytes = BatchBuilder(Compression::Zstd).finish();
  EXPECT_EQ(bytes.size(), BatchHeader::size);
  EXPECT_EQ(must(parse_batch(bytes)).header.codec(), Compression::None);
}

}  // namespace
}  // namespace sluice::wire
