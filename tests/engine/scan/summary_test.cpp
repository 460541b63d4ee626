#include <gtest/gtest.h>

#include <map>
#include <random>
#include <ranges>

#include "engine/scan/memory_source.h"
#include "engine/scan/offset_set.h"
#include "engine/scan/read.h"
#include "engine/scan/reading.h"
#include "support/expect.h"

namespace sluice::scan {
namespace {

/// Keeps the groups and fields that it is given.
class AnswerSink final : public Sink {
 public:
  std::unique_ptr<Renderer> renderer() override { return std::make_unique<Keeper>(*this); }
  Result<> write(std::string_view /*rendered*/) override { return {}; }
  bool tick(const Progress& progress) override {
    EXPECT_FALSE(progress.cursor);
    return true;
  }

  std::vector<aggregate::Group> groups;
  std::map<std::string, aggregate::FieldProfile> fields;

 private:
  struct Keeper final : Renderer {
    explicit Keeper(AnswerSink& owner) : sink(owner) {}

    Result<> render(record::RecordView& /*record*/, std::string& /*out*/) override {
      return fail(Fault::Invalid, "a summary renders no record");
    }
    Result<> render_groups(const aggregate::GroupPage& page, std::string& /*out*/) override {
      sink.groups.insert(sink.groups.end(), page.groups.begin(), page.groups.end());
      return {};
    }
    Result<> render_fields(const aggregate::FieldList& list, std::string& /*out*/) override {
      for (const auto& field : list.fields) sink.fields[field.path] = field;
      return {};
    }

    AnswerSink& sink;
  };
};

AnswerSink summarised(const std::vector<std::string>& values, query::Search search) {
  test::MemorySource source(1);
  for (const auto batch : values | std::views::chunk(1500))
    source.logs[0].append_values({batch.begin(), batch.end()});
  search.topics = {"t"};
  AnswerSink sink;
  EXPECT_FALSE(test::must(read({.search = search, .memory = 8 * mib}, source, sink)).error);
  return sink;
}

using Texts = std::vector<std::string>;

TEST(Summary, ARecordCountsOnceInEachOfItsGroups) {
  const auto groups =
      summarised({R"({"a":[1,1.0,"x"],"n":0.1})", R"({"a":[1e0],"n":"-2"})", R"({"n":true})"},
                 {.by = {"$.a[*]"}, .stats = {"sum:$.n", "min:$.n", "p50:$.n", "distinct:$.n"}})
          .groups;
  ASSERT_EQ(groups.size(), 3);
  EXPECT_EQ(groups[0].by, Texts{"1"});
  EXPECT_EQ(groups[0].count, 2);
  EXPECT_EQ(groups[0].stats, (Texts{"-1.9", "-2", "-2", "2"}));
  EXPECT_EQ(groups[1].by, Texts{"null"});
  EXPECT_EQ(groups[1].stats, (Texts{"null", "null", "null", "1"}));
  EXPECT_EQ(groups[2].by, Texts{"\"x\""});
}

TEST(Summary, TheLargestGroupIsFoundAmongMoreThanFitInMemory) {
  Texts values;
  for (int id = 0; id < 30'000; ++id)
    values.push_back(formatted(R"({{"id":"{:060}"}})", id % 10'000 == 7 ? 7 : id));
  const auto groups = summarised(values, {.by = {"$.id"}, .top = 2}).groups;
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].by, Texts{formatted("\"{:060}\"", 7)});
  EXPECT_EQ(groups[0].count, 3);
  EXPECT_EQ(groups[1].count, 1);
}

TEST(Summary, AFieldsEstimateIsWithinItsError) {
  Texts values;
  for (int id = 0; id < 6000; ++id)
    values.push_back(formatted(R"({{"id":{},"a b":[{},1.0]}})", id % 10 == 0 ? -1 : id, id % 2));
  const auto fields = summarised(values, {.fields = true}).fields;
  const aggregate::FieldProfile& id = fields.at("$.id");
  EXPECT_FALSE(id.distinct);
  EXPECT_EQ(id.top.at(0).text, "-1");
  EXPECT_LE(id.top[0].count, 600);
  EXPECT_GE(id.top[0].count + id.error, 600);
  EXPECT_LE(id.error, 6000 / 1024);
  const aggregate::FieldProfile& listed = fields.at(R"($["a b"][*])");
  EXPECT_EQ(listed.count, 6000);
  EXPECT_EQ(listed.distinct, 2);
  EXPECT_EQ(listed.top.at(0).count, 6000);
  EXPECT_EQ(listed.top.at(1).count, 3000);
}

TEST(Latest, AgreesWithReplayingTheLogInBothDirectionsAndAcrossCursors) {
  std::seed_seq seed{19};
  std::mt19937 random(seed);
  for (std::uint32_t round = 0; round < 10; ++round) {
    test::MemorySource source(2, round);
    std::map<std::pair<int, std::string>, int> state;
    for (int offset = 0; offset < 60; ++offset) {
      for (const int partition : {0, 1}) {
        const std::string key = std::to_string(random() % 15);
        const auto value = random() % 4 == 0 ? std::nullopt : std::optional<std::string>("v");
        source.logs[partition].append({{0, offset, key, value}});
        state[{partition, key}] = offset;
        if (!value) state.erase({partition, key});
      }
    }
    test::Places expected;
    for (const auto& [place, offset] : state) expected.emplace_back(place.first, offset);
    std::ranges::sort(expected);

    const ReadRequest request{.search = {.newest = round % 2 == 0, .latest = true, .limit = 7}};
    test::Reading reading = test::read_places(request, source);
    test::Places found = reading.places;
    while (reading.summary.cursor) {
      reading = test::read_places(test::continued(request, reading), source);
      found.insert(found.end(), reading.places.begin(), reading.places.end());
    }
    std::ranges::sort(found);
    EXPECT_EQ(found, expected);
  }
}

TEST(OffsetSet, HoldsDenseAndSparseOffsets) {
  OffsetSet set;
  for (Offset offset = 69'999; offset >= 0; offset -= 3) set.add(offset);
  set.add(Offset{1} << 50);
  set.seal();
  for (Offset offset = 0; offset < 70'010; ++offset)
    ASSERT_EQ(set.contains(offset), offset % 3 == 0 && offset < 70'000) << offset;
  EXPECT_TRUE(set.contains(Offset{1} << 50));
  EXPECT_FALSE(set.contains((Offset{1} << 50) + 1));
}

}  // namespace
}  // namespace sluice::scan
