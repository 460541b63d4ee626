#include "engine/scan/read.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "engine/scan/memory_source.h"
#include "engine/scan/reading.h"
#include "kafka/client/topic_names.h"
#include "support/expect.h"

namespace sluice::scan {
namespace {

using test::MemorySource;
using test::Places;
using test::read_places;

/// A value that no path can be tested on.
const std::string too_deep = std::string(2000, '[') + std::string(2000, ']');

filter::CompiledFilter where(std::string condition) {
  return test::must(filter::CompiledFilter::compile({.conditions = {std::move(condition)}}));
}

TEST(Read, AnUntestableRecordFailsTheReadInItsPlace) {
  MemorySource source(1);
  source.logs[0].append_values({"[1]", "[1]", too_deep, "[1]", "[1]"});

  const auto forward = read_places({.filter = where("$[0] > 0")}, source);
  EXPECT_EQ(forward.places, (Places{{0, 0}, {0, 1}}));
  EXPECT_TRUE(forward.summary.error.value().message.starts_with("t partition 0 offset 2: "));
  EXPECT_EQ(forward.summary.cursor.value().topics[0].partitions[0].range, (OffsetSpan{2, 5}));

  const auto newest =
      read_places({.search = {.newest = true}, .filter = where("$[0] > 0")}, source);
  EXPECT_EQ(newest.places, (Places{{0, 4}, {0, 3}}));
  EXPECT_TRUE(newest.summary.error.value().message.starts_with("t partition 0 offset 2: "));

  for (const bool backwards : {false, true}) {
    EXPECT_EQ(
        read_places({.search = {.newest = backwards, .limit = 2}, .filter = where("$[0] > 0")},
                    source)
            .summary.stop,
        Stop::Limit);
    EXPECT_EQ(read_places({.search = {.newest = backwards, .max_scan = {.most = 2}},
                           .filter = where("$[0] > 0")},
                          source)
                  .summary.stop,
              Stop::ScanCeiling);
  }
}

TEST(Read, NewestFirstAnUntestableRecordWaitsForItsTimestamp) {
  MemorySource source(2);
  source.logs[0].append({{.timestamp = 10, .value = too_deep}});
  source.logs[1].append({{0, 5, {}, "[1]"}, {1, 20, {}, "[1]"}});
  const auto reading =
      read_places({.search = {.newest = true}, .filter = where("$[0] > 0")}, source);
  EXPECT_EQ(reading.places, (Places{{1, 1}}));
  EXPECT_EQ(reading.summary.stop, Stop::Error);
}

TEST(Read, NewestFirstEverythingAfterACorruptBatchIsDelivered) {
  MemorySource source(1);
  source.logs[0].append_values({"a"}).append_values({"b", "c", "d"}).append_values({"e", "f"});
  source.logs[0].batches[1].failure = Error{Fault::Corrupt, "bad CRC"};
  const auto reading = read_places({.search = {.newest = true}}, source);
  EXPECT_EQ(reading.places, (Places{{0, 5}, {0, 4}}));
  EXPECT_EQ(reading.summary.error.value().message, "bad CRC");
  EXPECT_EQ(read_places({.search = {.recent = 2}}, source).summary.stop, Stop::End);
}

/// Continues a read with each failure passed, as a user would. Gives all that was delivered.
Places read_passing(ReadRequest request, MemorySource& source, std::vector<Passed>& passed) {
  Places places;
  for (int failures = 0; failures < 3; ++failures) {
    const auto reading = read_places(request, source);
    places.insert(places.end(), reading.places.begin(), reading.places.end());
    passed.insert(passed.end(), reading.summary.passed.begin(), reading.summary.passed.end());
    if (!reading.summary.error) break;
    request = test::continued(request, reading);
    request.search.pass.insert(reading.summary.failed_at.value());
  }
  std::ranges::sort(places);
  std::ranges::sort(passed, {}, &Passed::first);
  return places;
}

TEST(Read, PassingAFailedRecordReadsAllTheRest) {
  MemorySource source(2);
  source.logs[0].append_values({"[1]", too_deep, "[1]"}).append_values({too_deep});
  source.logs[1].append_values({"[1]", "[1]"});
  for (const bool backwards : {false, true}) {
    std::vector<Passed> passed;
    EXPECT_EQ(read_passing({.search = {.newest = backwards}, .filter = where("$[0] > 0")}, source,
                           passed),
              (Places{{0, 0}, {0, 2}, {1, 0}, {1, 1}}));
    EXPECT_EQ(passed, (std::vector<Passed>{{{{"t", 0}, 1}, 1}, {{{"t", 0}, 3}, 3}}));
  }
}

TEST(Read, OneOffsetPassesAWholeCorruptBatch) {
  for (const bool in_fetch : {false, true}) {
    MemorySource source(1);
    test::Log& log = source.logs[0];
    log.append_values({"a"})
        .append({{0}, {1}, {2}, {3}}, wire::Compression::Gzip)
        .append_values({"f"});
    if (in_fetch) log.batches[1].failure = Error{Fault::Corrupt, "bad CRC"};
    log.batches[1].bytes[wire::BatchHeader::size] ^= 1;
    for (const bool backwards : {false, true}) {
      std::vector<Passed> passed;
      EXPECT_EQ(read_passing({.search = {.newest = backwards}}, source, passed),
                (Places{{0, 0}, {0, 5}}));
      EXPECT_EQ(passed, (std::vector<Passed>{{{{"t", 0}, 1}, 4}}));
    }
  }
}

TEST(Read, OnlyAFailureThatTheReadComesToIsPassed) {
  MemorySource source(1);
  source.logs[0].append_values({"[1]", too_deep, "[1]", "[1]"});
  const ReadRequest request{
      .search = {.newest = true, .pass = {{{"t", 0}, 1}, {{"t", 0}, 3}}, .limit = 2},
      .filter = where("$[0] > 0")};
  const auto reading = read_places(request, source);
  EXPECT_EQ(reading.places, (Places{{0, 3}, {0, 2}}));
  EXPECT_TRUE(reading.summary.passed.empty());
}

TEST(Read, AMissingBrokerIsNoRecordsFailure) {
  MemorySource source(1);
  source.logs[0].append_values({"a"}).batches[0].failure = Error{Fault::Unavailable, "gone"};
  for (const bool backwards : {false, true}) {
    const auto reading =
        read_places({.search = {.newest = backwards, .pass = {{{"t", 0}, 0}}}}, source);
    EXPECT_EQ(reading.summary.stop, Stop::Error);
    EXPECT_FALSE(reading.summary.failed_at);
  }
}

TEST(Read, ACeilingThatIsExactlyEnoughIsTheEnd) {
  MemorySource source(2);
  source.logs[0].append_values({"a", "b"});
  source.logs[1].append_values({"c"}).end += 1;
  for (const bool backwards : {false, true}) {
    EXPECT_EQ(read_places({.search = {.newest = backwards, .max_scan = {.most = 3}}}, source)
                  .summary.stop,
              Stop::End);
  }
}

TEST(Read, OffsetsLostToRetentionAreCounted) {
  MemorySource source(1);
  source.logs[0].append_values({"a", "b", "c", "d", "e"}).doomed = 3;
  for (const bool backwards : {false, true}) {
    const auto reading = read_places({.search = {.newest = backwards}}, source);
    EXPECT_EQ(reading.places.size(), 2U);
    EXPECT_EQ(reading.summary.lost, (OffsetCounts{{{"t", 0}, 3}}));
  }
  EXPECT_TRUE(read_places({.search = {.recent = 2}}, source).summary.lost.empty());
}

TEST(Read, LatenessLeavesOnlyThePartitionThatIsLate) {
  MemorySource source(2);
  source.logs[0].append({{0, 10}, {1, 25}, {2, 15}, {3, 26}, {4, 12}});
  source.logs[1].append({{0, 21}, {1, 20}});
  auto reading =
      read_places({.search = {.to = 20, .lateness = std::chrono::milliseconds(5)}}, source);
  std::ranges::sort(reading.places);
  EXPECT_EQ(reading.places, (Places{{0, 0}, {0, 2}, {1, 1}}));
  EXPECT_EQ(reading.summary.stop, Stop::Lateness);
  EXPECT_EQ(read_places(test::continued({}, reading), source).places, (Places{{0, 4}}));
}

TEST(Read, TheFallbackSourceGoesOnWhereTheFirstGaveUp) {
  MemorySource source(1);
  source.logs[0].append_values({"a", "b"}).append_values({"c"}).append_values({"d"});
  source.spare_logs = source.logs;
  source.logs[0].batches[1].failure = Error{Fault::Unsupported, "old format"};
  MemorySource twin = source;

  const auto reading = read_places({}, source);
  EXPECT_EQ(reading.places, (Places{{0, 0}, {0, 1}, {0, 2}, {0, 3}}));
  EXPECT_EQ(reading.summary.fetcher, "spare");
  EXPECT_EQ(read_places({.search = {.newest = true}}, twin).places,
            (Places{{0, 3}, {0, 2}, {0, 1}, {0, 0}}));
}

TEST(Read, ACursorIsRefusedByATopicThatWasMadeAgain) {
  MemorySource source(1);
  source.logs[0].append_values({"a", "b"});
  const auto first = read_places({.search = {.limit = 1}}, source);
  source.topic_id = "fedcba9876543210";
  EXPECT_THROW(read_places(test::continued({}, first), source), std::runtime_error);
}

TEST(JavaPartition, AgreesWithKafkasMurmur2) {
  // The hashes that Kafka's own tests give for these keys, less their sign bit.
  constexpr client::PartitionId all = 0x7fffffff;
  EXPECT_EQ(client::java_partition("21", all), -973932308 & all);
  EXPECT_EQ(client::java_partition("foobar", all), -790332482 & all);
  EXPECT_EQ(client::java_partition("abc", all), 479470107);
}

}  // namespace
}  // namespace sluice::scan
