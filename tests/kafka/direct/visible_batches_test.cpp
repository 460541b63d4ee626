#include "kafka/direct/visible_batches.h"

#include <gtest/gtest.h>

#include "kafka/protocol/batch_builder.h"
#include "support/expect.h"

namespace sluice::client::direct {
namespace {

using wire::BatchHeader;
using Offsets = std::vector<Offset>;

std::string data(Offset first, Offset last, std::int64_t producer = -1) {
  const auto attributes = producer >= 0 ? BatchHeader::transactional_bit : std::int16_t{0};
  wire::BatchBuilder builder(BatchHeader{.attributes = attributes, .producer_id = producer});
  for (Offset offset = first; offset <= last; ++offset)
    builder.add(offset, 0, std::nullopt, "value");
  return builder.finish();
}

std::string marker(Offset offset, std::int64_t producer, bool commit) {
  wire::BatchBuilder builder(
      BatchHeader{.attributes = BatchHeader::transactional_bit | BatchHeader::control_bit,
                  .producer_id = producer});
  builder.add(offset, 0, Bytes(commit ? "\0\0\0\1" : "\0\0\0\0", 4), std::string(6, '\0'));
  return builder.finish();
}

Offsets bases(const VisibleBatches& visible) {
  Offsets offsets;
  for (const Bytes batch : visible.batches)
    offsets.push_back(test::must(wire::parse_batch(batch)).header.base_offset);
  return offsets;
}

TEST(VisibleBatchesOfAFetch, DropsMarkersAndOnlyTheAbortedTransactionOfAProducer) {
  const std::string log = data(0, 0, 7) + marker(1, 7, true) + data(2, 3, 7) + data(4, 4, 8) +
                          data(5, 5) + marker(6, 7, false) + data(7, 7, 7) + marker(8, 7, true);
  const VisibleBatches visible = visible_batches({log, 9, {{7, 2}}}, 0, 9);
  EXPECT_EQ(bases(visible), (Offsets{0, 4, 5, 7}));
  EXPECT_EQ(visible.next, 9);
}

TEST(VisibleBatchesOfAFetch, ATransactionMayHaveBegunBeforeTheFetch) {
  const std::string log = data(10, 11, 7) + marker(12, 7, false) + data(13, 13, 7);
  EXPECT_EQ(bases(visible_batches({log, 20, {{7, 3}}}, 11, 20)), (Offsets{13}));
}

TEST(VisibleBatchesOfAFetch, ACutBatchIsLeftForTheNextFetch) {
  const std::string second = data(2, 5);
  const std::string log = data(0, 1) + second.substr(0, 30);
  const VisibleBatches visible = visible_batches({log, 6}, 0, 6);
  EXPECT_EQ(visible.next, 2);
  EXPECT_EQ(visible.cut_size, second.size());
  EXPECT_FALSE(visible.error);
}

TEST(VisibleBatchesOfAFetch, AGapThatPassesTheEndCoversTheRange) {
  const std::string log = data(0, 1) + data(50, 51);
  const VisibleBatches visible = visible_batches({log, 52}, 0, 10);
  EXPECT_EQ(bases(visible), (Offsets{0}));
  EXPECT_EQ(visible.next, 10);
}

TEST(VisibleBatchesOfAFetch, NoFlippedBitLosesABatchInSilence) {
  const std::string first = data(0, 1);
  const std::string middle = data(2, 3);
  const std::string whole = first + middle + data(4, 5);
  for (std::size_t bit = 0; bit < middle.size() * 8; ++bit) {
    std::string log = whole;
    char& byte = log[first.size() + bit / 8];
    byte = static_cast<char>(byte ^ (1 << bit % 8));
    const VisibleBatches visible = visible_batches({log, 6}, 0, 6);
    const bool leader_epoch = bit / 8 >= 12 && bit / 8 < 16;
    EXPECT_EQ(bases(visible), leader_epoch ? (Offsets{0, 2, 4}) : (Offsets{0})) << bit;
    EXPECT_EQ(visible.next, leader_epoch ? 6 : 2) << bit;
    const VisibleBatches again = visible_batches({Bytes(log).substr(first.size()), 6}, 2, 6);
    EXPECT_TRUE(leader_epoch || again.error || again.cut_size > 0) << bit;
  }
}

}  // namespace
}  // namespace sluice::client::direct
