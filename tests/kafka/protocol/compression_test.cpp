#include "kafka/protocol/compression.h"

#include <lz4frame.h>
#include <snappy.h>
#include <zstd.h>

#include "support/expect.h"

namespace sluice::wire {
namespace {

using test::must;

std::string text(std::size_t size) {
  std::string made;
  for (std::size_t i = 0; made.size() < size; ++i) made += std::to_string(i * i % 977) + ",";
  return made.substr(0, size);
}

std::string packed(Compression codec, Bytes input) {
  std::string out;
  compress(codec, input, out);
  return out;
}

/// As Java writes it, without the size of its content.
std::string unsized_zstd(Bytes input) {
  std::string out(ZSTD_compressBound(input.size()), '\0');
  ZSTD_CCtx* context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, 0);
  out.resize(ZSTD_compress2(context, out.data(), out.size(), input.data(), input.size()));
  ZSTD_freeCCtx(context);
  return out;
}

class EachCodec : public testing::TestWithParam<Compression> {
 protected:
  Result<Bytes> unpack(Bytes input) { return decompressor.decompress(GetParam(), input); }

  Decompressor decompressor{2 * mib};
};

TEST_P(EachCodec, ReusesItsBufferForAnySizeUpToTheLimit) {
  for (const std::size_t size : {0 * kib, kib, 256 * kib, 256 * kib + 1, 2 * mib, kib}) {
    const std::string input = text(size);
    EXPECT_TRUE(must(unpack(packed(GetParam(), input))) == input) << size;
  }
}

TEST_P(EachCodec, ReadsOneFrameAfterAnother) {
  const std::string first(256 * kib, 'a');
  EXPECT_TRUE(must(unpack(packed(GetParam(), first) + packed(GetParam(), "b"))) == first + "b");
}

TEST_P(EachCodec, RefusesABomb) {
  for (const std::size_t size : {2 * mib + 1, 8 * mib}) {
    const auto result = unpack(packed(GetParam(), std::string(size, '\0')));
    ASSERT_FALSE(result);
    EXPECT_EQ(result.error().fault, Fault::Limit);
  }
}

TEST_P(EachCodec, RefusesACutOrPaddedFrameAndRecovers) {
  const std::string input = text(600);
  const std::string whole = packed(GetParam(), input);
  for (std::size_t size = 1; size < whole.size(); ++size) {
    // Snappy's framing has no end mark, so its header alone is an empty stream.
    if (GetParam() == Compression::Snappy && size == 16) continue;
    const auto result = unpack(Bytes(whole).substr(0, size));
    ASSERT_FALSE(result) << size;
    EXPECT_EQ(result.error().fault, Fault::Corrupt) << size;
  }
  EXPECT_FALSE(unpack(whole + "trailing bytes"));
  EXPECT_EQ(must(unpack(whole)), input);
}

INSTANTIATE_TEST_SUITE_P(Compression, EachCodec,
                         testing::Values(Compression::Gzip, Compression::Snappy, Compression::Lz4,
                                         Compression::Zstd));

TEST(Decompressor, ReturnsPlainInputItself) {
  const Bytes input = "plain";
  EXPECT_EQ(must(Decompressor().decompress(Compression::None, input)).begin(), input.begin());
}

TEST(Decompressor, GrowsForZstdThatDoesNotTellItsSize) {
  const std::string input(3 * mib, 'z');
  EXPECT_TRUE(must(Decompressor().decompress(Compression::Zstd, unsized_zstd(input))) == input);
  EXPECT_EQ(Decompressor(mib).decompress(Compression::Zstd, unsized_zstd(input)).error().fault,
            Fault::Limit);
}

TEST(Decompressor, ReadsSnappyWithNoFraming) {
  const std::string input = text(100 * kib);
  std::string raw;
  snappy::Compress(input.data(), input.size(), &raw);
  EXPECT_TRUE(must(Decompressor().decompress(Compression::Snappy, raw)) == input);
}

TEST(Decompressor, ReadsLinkedLz4Blocks) {
  const std::string input = text(mib);
  std::string frame(LZ4F_compressFrameBound(input.size(), nullptr), '\0');
  frame.resize(LZ4F_compressFrame(frame.data(), frame.size(), input.data(), input.size(), nullptr));
  EXPECT_TRUE(must(Decompressor().decompress(Compression::Lz4, frame)) == input);
}

TEST(Decompressor, RefusesADeclaredSizePastTheLimit) {
  const Bytes snappy_claim = "\x81\x80\x80\x80\x01";
  const Bytes zstd_claim("\x28\xb5\x2f\xfd\xa0\x01\x00\x00\x10", 9);
  EXPECT_EQ(test::refusal(Decompressor().decompress(Compression::Snappy, snappy_claim)),
            "its records pass the limit of 256 MiB");
  EXPECT_EQ(Decompressor().decompress(Compression::Zstd, zstd_claim).error().fault, Fault::Limit);
}

}  // namespace
}  // namespace sluice::wire
