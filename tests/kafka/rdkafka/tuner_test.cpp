#include <gtest/gtest.h>

#include "base/core/bytes.h"
#include "kafka/rdkafka/tuner.h"

namespace sluice::client::rdkafka {
namespace {

/// Reads 200 MiB of records of 10 KiB that were fetched `ratio` times smaller.
bool read_some(Tuner& tuner, std::size_t ratio, std::size_t brokers = 1) {
  tuner.fetched(1, 200 * mib / ratio, brokers);
  for (std::size_t i = 0; i < 20 * kib; ++i) tuner.consumed(10 * kib);
  return tuner.retune(false);
}

TEST(RdkafkaTuner, FetchesFollowHowFarTheDataExpands) {
  Tuner tuner(std::nullopt);
  EXPECT_TRUE(read_some(tuner, 8));
  EXPECT_EQ(tuner.tuning().fetch_bytes, mib);
  EXPECT_FALSE(read_some(tuner, 10));
  EXPECT_TRUE(read_some(tuner, 1000));
  EXPECT_LT(tuner.tuning().fetch_bytes * 1000, 20 * mib);
}

TEST(RdkafkaTuner, LittleMemoryKeepsFetchesAndTheQueueSmall) {
  Tuner tuner(std::nullopt, 2 * mib);
  ASSERT_TRUE(read_some(tuner, 4));
  EXPECT_LE(tuner.tuning().fetch_bytes * 4 + tuner.tuning().queued_bytes, 2 * mib);
}

TEST(RdkafkaTuner, BrokersShareTheBudget) {
  Tuner tuner(std::nullopt);
  EXPECT_TRUE(read_some(tuner, 4, 10));
  EXPECT_LT(tuner.tuning().fetch_bytes * 4 * 10, 20 * mib);
}

TEST(RdkafkaTuner, ARateKeepsFetchesSmallAndTheQueueEmpty) {
  Tuner tuner(mib);
  read_some(tuner, 1);
  EXPECT_LE(tuner.tuning().fetch_bytes, mib / 4);
  EXPECT_EQ(tuner.tuning().queued_records, 1U);
}

TEST(RdkafkaTuner, ShortJobsKeepFetchesModest) {
  Tuner tuner(std::nullopt);
  tuner.met_end();
  EXPECT_TRUE(read_some(tuner, 1));
  EXPECT_EQ(tuner.tuning().fetch_bytes, 128 * kib);
}

TEST(RdkafkaTuner, AFewResponsesAreEnoughOnceTheyAreAllConsumed) {
  Tuner tuner(std::nullopt);
  tuner.fetched(8, 64 * kib, 1);
  tuner.consumed(256 * kib);
  EXPECT_FALSE(tuner.retune(false));
  EXPECT_TRUE(tuner.retune(true));
}

}  // namespace
}  // namespace sluice::client::rdkafka
