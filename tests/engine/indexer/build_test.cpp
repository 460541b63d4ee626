#include <gmock/gmock.h>

#include <fstream>

#include "base/core/text_file.h"
#include "engine/indexer/indexed_topic.h"

namespace sluice::indexer {
namespace {

namespace fs = std::filesystem;
using test::must;
using testing::HasSubstr;

/// One partition whose records are {"id":"n0"}, {"id":"n1"} and so on.
class Numbered : public testing::Test, protected test::IndexedTopic {
 protected:
  Numbered() : IndexedTopic(1) {}

  void append(int count) {
    for (test::Log& log = source.logs[0]; count > 0; --count)
      log.append_values({formatted(R"({{"id":"n{}"}})", log.end)});
  }

  /// It has to find just that record.
  scan::Summary find(int number, query::Search search = {}) {
    search.filter.conditions = {formatted("$.id = n{}", number)};
    test::Reading reading = read(search);
    EXPECT_EQ(reading.places, (test::Places{{0, number}}));
    EXPECT_EQ(reading.summary.stop, scan::Stop::End);
    return reading.summary;
  }
};

TEST_F(Numbered, SkippedOffsetsDoNotCountAgainstACeiling) {
  append(300);
  EXPECT_EQ(build().covered, 300U);
  for (const bool newest : {false, true}) {
    const scan::ReadCounts tally = find(150, {.newest = newest, .max_scan = {true, 30}}).tally;
    EXPECT_EQ(tally.scanned + tally.skipped, 300U);
  }
}

TEST_F(Numbered, EveryDamagedByteIsNoticedOnceOrHarmless) {
  append(12);
  build();
  int noticed = 0;
  for (const fs::path& path : files()) {
    const std::string whole = must(read_file(path));
    for (std::size_t at = 0; at <= whole.size(); at += 5) {
      std::string damaged = at % 2 == 0 ? whole : whole.substr(0, at);
      if (at < damaged.size()) damaged[at] ^= 4;
      if (damaged == whole) continue;
      std::ofstream(path, std::ios::binary) << damaged;
      const std::string note = find(static_cast<int>(at % 12)).index_note;
      noticed += note.contains("a file is damaged") ? 1 : 0;
      EXPECT_EQ(find(3).index_note, "");
      const BuildReport report = build();
      ASSERT_EQ(report.covered, 12U);
      ASSERT_TRUE(!note.empty() || !report.repaired.empty()) << path << " at " << at;
      // A part that is built again may be cut otherwise.
      fs::remove_all(home.folder);
      build();
    }
  }
  EXPECT_GT(noticed, 50);
}

TEST_F(Numbered, AFileOfAnotherIndexIsNotBelieved) {
  append(40);
  build({"key:$"});
  const fs::path foreign = files().front();
  const std::string bytes = must(read_file(foreign));
  fs::remove_all(home.folder);
  build();
  std::ofstream(files().front().parent_path() / foreign.filename(), std::ios::binary) << bytes;
  EXPECT_THAT(find(3).index_note, HasSubstr("damaged"));
}

TEST_F(Numbered, ABuildThatFailsKeepsItsFullSpansAndTheNextGoesOn) {
  append(300);
  source.logs[0].batches[200].failure = Error{Fault::Unavailable, "the broker has gone"};
  EXPECT_THAT(test::refusal(indexer::build(build_request(), source)), HasSubstr("has gone"));
  source.logs[0].batches[200].failure.reset();
  const BuildReport report = build();
  EXPECT_THAT(report.records, testing::AllOf(testing::Ge(100U), testing::Lt(120U)));
  EXPECT_EQ(report.covered, 300U);
  EXPECT_EQ(build().records, 0U);
}

TEST_F(Numbered, ACorruptBatchStaysForEverySearchToMeet) {
  append(100);
  source.logs[0].batches[50].failure = Error{Fault::Corrupt, "a batch is corrupt"};
  EXPECT_EQ(build().unread, 1U);
  const scan::Summary summary = read({.filter = {.conditions = {"$.id = n50"}}}).summary;
  EXPECT_EQ(summary.stop, scan::Stop::Error);
  EXPECT_GT(summary.tally.skipped, 30U);
}

TEST_F(Numbered, ATrickleIsReadOnlyAFewTimesAndLeavesFewFiles) {
  std::uint64_t records = 0;
  for (int round = 0; round < 400; ++round) {
    append(1);
    const BuildReport report = build();
    ASSERT_EQ(report.covered, report.offsets);
    records += report.records;
  }
  EXPECT_LT(records, 4 * 400U);
  EXPECT_LT(files().size(), 22U);
  EXPECT_GT(find(200).tally.skipped, 350U);
}

TEST_F(Numbered, PastItsDiskAnIndexDropsTheOldestAndDoesNotReadThemAgain) {
  append(600);
  BuildRequest request = build_request();
  request.disk = 3000;
  const BuildReport first = must(indexer::build(request, source));
  EXPECT_LE(first.size, 3000U);
  EXPECT_LT(first.covered, 600U);
  EXPECT_GT(find(2, {.offset = 0}).tally.skipped, 100U);
  EXPECT_LT(find(590, {.offset = 500}).tally.scanned, 30U);
  EXPECT_EQ(must(indexer::build(request, source)).records, 0U);
  request.disk = 100'000;
  EXPECT_EQ(must(indexer::build(request, source)).covered, 600U);
}

TEST_F(Numbered, RetentionTakesItsFilesWithIt) {
  append(100);
  build();
  test::Log& log = source.logs[0];
  log.start = 100;
  log.compact([](const test::StoredRecord&) { return true; });
  EXPECT_EQ(build().size, 0U);
}

TEST_F(Numbered, ASecondBuildWaitsForTheFirst) {
  append(20);
  build();
  const auto lock = must(index::Folder::find(home.folder, "t").folders.at(0).try_lock());
  BuildRequest request = build_request();
  request.tick = [](const BuildProgress& progress) { return !progress.waiting; };
  EXPECT_EQ(indexer::build(request, source).error().fault, Fault::Cancelled);
  EXPECT_GT(find(3).tally.skipped, 0U);
}

TEST_F(Numbered, AFieldInsideAStringIsStillReported) {
  append(30);
  source.logs[0].append_values({R"({"in":"{\"id\":\"lost\"}"})"});
  build({"$.in.id"});
  const scan::Summary summary = read({.filter = {.conditions = {"$.in.id = lost"}}}).summary;
  EXPECT_GT(summary.tally.skipped, 0U);
  EXPECT_FALSE(summary.thorough(true, false));
}

TEST_F(Numbered, AFolderThatOthersCanWriteIsNotTrusted) {
  append(30);
  build();
  fs::permissions(home.folder, fs::perms::all);
  const scan::Summary summary = find(3);
  EXPECT_EQ(summary.tally.skipped, 0U);
  EXPECT_THAT(summary.index_note, HasSubstr("other users can write"));
}

}  // namespace
}  // namespace sluice::indexer
