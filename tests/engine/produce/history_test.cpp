#include <gmock/gmock.h>

#include <map>

#include "base/core/strings.h"
#include "base/text/dice.h"
#include "engine/produce/sorted_index.h"
#include "engine/produce/writing_support.h"
#include "support/expect.h"

namespace sluice::produce {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string stored_line(int partition, int offset, Timestamp time, const std::string& value) {
  return formatted(R"({{"format":1,"topic":"t","partition":{},"offset":{},"timestamp":{},)"
                   R"("key":null,"value":"{}","headers":[{{"name":"h","value":null}}]}})"
                   "\n",
                   partition, offset, time, value);
}

test::Written replay(const std::string& lines, bool file, bool stream = false,
                     test::ListProducer producer = {}) {
  test::StringFeed feed(lines, 4096, file);
  return test::run(
      {.records = StreamedRecords{.feed = &feed, .open = export_input, .stream = stream}},
      std::move(producer));
}

TEST(History, EachPartitionArrivesInItsStoredOrder) {
  test::Dice dice(7);
  for (int round = 0; round < 60; ++round) {
    std::vector<std::pair<int, int>> places;
    for (int offset = 0, count = static_cast<int>(dice.below(round == 0 ? 3000 : 30));
         offset < count; ++offset)
      places.emplace_back(dice.below(3), offset);
    std::map<int, std::vector<std::string>> expected;
    for (const auto [partition, offset] : places)
      expected[partition].push_back(std::to_string(offset));
    if (dice.one_in(2)) std::ranges::reverse(places);
    for (std::size_t swaps = dice.below(20); swaps > 0 && !places.empty(); --swaps)
      std::swap(places[dice.below(places.size())], places[dice.below(places.size())]);

    const std::size_t form = dice.below(3);
    std::string text = form == 2 ? "topic,partition,offset,timestamp,key,value,headers\n" : "";
    for (const auto [partition, offset] : places) {
      const auto time = static_cast<Timestamp>(dice.below(50) + 1);
      text += form == 2 ? formatted("t,{0},{1},{2},,{1},\n", partition, offset, time)
                        : stored_line(partition, offset, time, std::to_string(offset));
    }
    test::StringFeed feed(text, 999, dice.one_in(2));
    test::ListProducer producer;
    producer.partition_count = 3;
    const auto open = form == 0 ? export_input : form == 1 ? json_input : csv_input;
    const test::Written written = test::run({.records = StreamedRecords{&feed, open}}, producer);
    std::map<int, std::vector<std::string>> found;
    for (const auto& record : written.kept) found[*record.partition].push_back(*record.value);
    ASSERT_EQ(written.error, "");
    ASSERT_EQ(found, expected) << "round " << round;
  }
}

TEST(History, PartitionsAreMergedByTimeOnlyWhenOneWasOutOfOrder) {
  const std::string a = stored_line(0, 0, 10, "a");
  const std::string b = stored_line(1, 0, 20, "b");
  const std::string c = stored_line(0, 1, 30, "c");
  const std::string reversed = c + b + a;
  const std::string in_order = b + a + c;
  for (const bool file : {true, false}) {
    EXPECT_THAT(replay(reversed, file).sent, ElementsAre("~|a|h=~", "~|b|h=~", "~|c|h=~"));
    EXPECT_THAT(replay(in_order, file).sent, ElementsAre("~|b|h=~", "~|a|h=~", "~|c|h=~"));
  }
}

TEST(History, AStreamIsSentAsItComesOnlyOnRequest) {
  const std::string lines = stored_line(0, 5, 1, "a") + stored_line(0, 4, 1, "b");
  EXPECT_THAT(replay(lines + "{", false).sent, IsEmpty());
  const test::Written streamed = replay(lines, false, true);
  EXPECT_THAT(streamed.sent, ElementsAre("~|a|h=~"));
  EXPECT_THAT(streamed.error, HasSubstr("line 2: a later record of its partition has been sent"));
}

TEST(History, EveryLineBeforeTheFirstMissingOneArrived) {
  test::ListProducer producer;
  producer.room = 2;
  std::string lines;
  for (const int offset : {0, 3, 1, 2}) lines += stored_line(0, offset, 1, "v");
  EXPECT_EQ(replay(lines, true, false, producer).outcome.deliveries.first_missing, 2);
}

TEST(History, RecordsThatWouldExpireTakeAChoice) {
  test::ListProducer producer;
  producer.oldest = 100;
  test::StringFeed feed(stored_line(0, 0, 200, "a") + stored_line(0, 1, 50, "b"));
  WriteRequest request{.records = StreamedRecords{&feed, export_input}};
  const test::Written refused = test::run(request, producer);
  EXPECT_THAT(refused.sent, IsEmpty());
  EXPECT_THAT(refused.error,
              testing::ContainsRegex("line 2: .*--timestamp now.*--keep-timestamps"));
  for (bool* const choice : {&request.restamp, &request.keep_timestamps}) {
    feed.rewind();
    *choice = true;
    EXPECT_EQ(test::run(request, producer).sent.size(), 2);
    *choice = false;
  }
}

TEST(SortedIndex, AgreesWithASortInMemory) {
  test::Dice dice(3);
  const spill::SpoolWriter keep = [](spill::Spool& spool, Bytes bytes) {
    return spool.append(bytes);
  };
  SortedIndex index(keep, 300);
  std::vector<SortedIndex::Item> items;
  for (std::uint64_t position = 0; position < 2000; ++position) {
    items.push_back(
        {static_cast<int>(dice.below(5)) - 2, static_cast<int>(dice.below(99)), position});
    test::must(index.add(items.back()));
  }
  std::ranges::sort(items);
  for (const SortedIndex::Item& item : items) ASSERT_TRUE(test::must(index.next()) == item);
  EXPECT_FALSE(test::must(index.next()));
}

}  // namespace
}  // namespace sluice::produce
