// Seeded properties of whole reads, against a twin that takes one record at a time.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "engine/filter/matcher.h"
#include "engine/record/record.h"
#include "engine/scan/memory_source.h"
#include "engine/scan/reading.h"
#include "support/expect.h"

namespace sluice::scan {
namespace {

using filter::FilterMode;
using test::Places;
using test::StoredRecord;

constexpr std::uint32_t seeds = 300;

/// A random topic, and a random read of it.
class Scenario {
 public:
  explicit Scenario(std::uint32_t seed) : source(1 + seed % 5, seed), random_(seed) {
    for (test::Log& log : source.logs) {
      for (int batches = below(9); batches > 0; --batches) fill(log);
      if (below(4) == 0) log.end += 1 + below(3);  // Markers at the end.
    }
    request.filter = test::must(filter::CompiledFilter::compile(pick(filters())));
    request.workers = 1 + static_cast<unsigned>(below(4));
    request.search.newest = below(3) == 0;
    if (below(6) == 0) request.search.recent = 1 + below(60);
    if (below(6) == 0) search.offset = below(20);
    if (below(6) == 0) {
      search.offset.reset();
      search.from = 1 + below(40);
    }
    if (below(6) == 0) request.search.to = 41 + below(60);
    if (below(6) == 0) request.search.to_offset = 20 + below(40);
    if (below(8) == 0) request.search.key = "k1";
    if (seed % 2 == 1)
      request.memory = pick<std::size_t>({0, 2 * kib, 64 * kib, 5 * mib, 128 * mib});
  }

  int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }
  [[nodiscard]] bool backwards() const { return request.search.newest || request.search.recent; }

  /// What the read should deliver; partition by partition when it goes forward.
  Places expected() {
    std::vector<std::vector<StoredRecord>> left;
    left.reserve(source.logs.size());
    for (const test::Log& log : source.logs) left.push_back(in_offset_range(log));
    Places places;
    for (auto window = request.search.recent.value_or(1'000'000); window > 0;) {
      const auto from = next_partition(left);
      if (from == left.end()) break;
      const auto place = backwards() ? from->end() - 1 : from->begin();
      const auto partition = static_cast<int>(from - left.begin());
      if (in_time_range(*place)) {
        --window;
        if (matches(*place)) places.emplace_back(partition, static_cast<int>(place->offset));
      }
      from->erase(place);
    }
    return places;
  }

  /// Going forward, partitions interleave freely.
  [[nodiscard]] Places comparable(Places places) const {
    if (!backwards()) std::ranges::stable_sort(places, {}, &test::Place::first);
    return places;
  }

  test::MemorySource source;
  ReadRequest request;
  query::Search& search = request.search;

 private:
  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  static std::vector<filter::FilterSpec> filters() {
    return {{},
            {.box = {{FilterMode::Contains, "failed"}}},
            {.box = {{FilterMode::Contains, "crème"}}},
            {.box = {{FilterMode::Contains, "a/b"}}},
            {.box = {{FilterMode::Contains, "kiosk"}}, .anywhere = true},
            {.box = {{FilterMode::Regex, "fail(ed|ing)"}}},
            {.box = {{FilterMode::JsonPath, R"($[?(@.status=="FAILED")])"}}},
            {.conditions = {"$.n = 5"}},
            {.conditions = {"$.n > 3", "$.status contains ail"}},
            {.conditions = {"value missing"}}};
  }

  void fill(test::Log& log) {
    const std::vector<std::string> words = {
        "FAILED",        "failed",  R"(F\u0041ILED)",  "PAID",       "PAID", "PAID", "CRÈME",
        R"(cr\u00e8me)", R"(a\/b)", "\u212Aio\u017Fk", "fai\xFFled", "fail"};
    const std::vector<std::string> numbers = {
        "0", "5", "5.0", "50e-1", "\"5\"", "9007199254740993", "null"};
    std::vector<StoredRecord> batch;
    Offset offset = below(5) == 0 ? below(300) : 0;
    for (int count = 1 + below(25); count > 0; --count) {
      StoredRecord& record = batch.emplace_back(offset, below(100));
      offset += below(6) == 0 ? 1 + below(4) : 1;
      if (below(3) > 0) record.key = pick<std::string>({"k1", "k2", "kiosk", "failed", ""});
      if (below(12) > 0) record.value = pick(words);
      if (below(8) > 0 && record.value)
        record.value = R"({"status":")" + *record.value + R"(","n":)" + pick(numbers) + "}";
    }
    log.append(std::move(batch), static_cast<wire::Compression>(below(5)));
  }

  [[nodiscard]] bool in_time_range(const StoredRecord& record) const {
    return record.timestamp >= search.from.value_or(0) &&
           record.timestamp <= request.search.to.value_or(1000);
  }

  [[nodiscard]] std::vector<StoredRecord> in_offset_range(const test::Log& log) const {
    std::vector<StoredRecord> records;
    for (const StoredRecord& record : log.records) {
      if (record.offset < search.offset) continue;
      if (records.empty() && record.timestamp < search.from) continue;
      if (record.offset <= request.search.to_offset.value_or(client::no_end))
        records.push_back(record);
    }
    return records;
  }

  std::vector<std::vector<StoredRecord>>::iterator next_partition(
      std::vector<std::vector<StoredRecord>>& left) const {
    auto best = left.end();
    for (auto records = left.begin(); records != left.end(); ++records) {
      if (records->empty()) continue;
      if (best == left.end() || (backwards() && records->back().timestamp > best->back().timestamp))
        best = records;
    }
    return best;
  }

  [[nodiscard]] bool matches(const StoredRecord& stored) const {
    if (request.search.key && stored.key != request.search.key) return false;
    const serde::Serdes serdes;
    const wire::RawRecord raw{stored.offset, stored.timestamp, stored.key, stored.value};
    record::RecordView record;
    record.reset(raw, "t", 0, serdes);
    return test::must(filter::Matcher(request.filter).matches(record));
  }

  std::mt19937 random_;
};

TEST(ReadProperty, ThePrefilteredParallelPathEqualsAPlainEvaluation) {
  std::size_t delivered = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    Scenario scenario(seed);
    const auto reading = test::read_places(scenario.request, scenario.source);
    ASSERT_EQ(scenario.comparable(reading.places), scenario.expected()) << "seed " << seed;
    ASSERT_EQ(reading.summary.stop, Stop::End) << "seed " << seed;
    ASSERT_EQ(reading.summary.tally.matched, reading.places.size()) << "seed " << seed;
    delivered += reading.places.size();
  }
  EXPECT_GT(delivered, seeds * 10);
}

/// Counts each partition's matches on the workers, as a summary does.
class CountingSink final : public Sink {
 public:
  struct Counts final : PartialResult {
    std::map<int, int> by_partition;
  };

  std::unique_ptr<Renderer> renderer() override { return std::make_unique<Counter>(); }
  Result<> write(std::string_view /*rendered*/) override { return fail(Fault::Io, "not folded"); }
  Result<> merge(PartialResult& partial) override {
    for (const auto& [id, count] : static_cast<Counts&>(partial).by_partition) total[id] += count;
    return {};
  }
  bool tick(const Progress& /*progress*/) override { return true; }

  std::map<int, int> total;

 private:
  struct Counter final : Renderer {
    Result<> render(record::RecordView& record, std::string& out) override {
      out += static_cast<char>(record.partition());
      return {};
    }
    std::unique_ptr<PartialResult> fold(std::string_view rendered) override {
      auto counts = std::make_unique<Counts>();
      for (const char partition : rendered) ++counts->by_partition[partition];
      return counts;
    }
  };
};

TEST(ReadProperty, FoldedResultsCountEachDeliveredMatchOnce) {
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    Scenario scenario(seed);
    scenario.search.topics = {"t"};
    if (seed % 3 > 0) scenario.search.limit = 1 + scenario.below(30);
    CountingSink sink;
    const Summary summary = test::must(read(scenario.request, scenario.source, sink));
    ASSERT_FALSE(summary.error) << "seed " << seed;

    // Going forward, partitions interleave freely, so the cursor says which matches were delivered.
    Places left;
    if (summary.cursor) {
      scenario.search.limit.reset();
      left =
          test::read_places(test::continued(scenario.request, {summary}), scenario.source).places;
    }
    std::map<int, int> expected;
    for (const test::Place& place : scenario.expected()) {
      if (!std::ranges::contains(left, place)) ++expected[place.first];
    }
    ASSERT_EQ(sink.total, expected) << "seed " << seed;
  }
}

TEST(ReadProperty, OutputLargerThanTheBuffersChangesNothing) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    Scenario scenario(seed);
    scenario.request.filter = {};
    const auto reading = test::read_places(scenario.request, scenario.source, 600 * kib);
    ASSERT_EQ(scenario.comparable(reading.places), scenario.expected()) << "seed " << seed;
  }
}

TEST(ReadProperty, AReadCutAnywhereAndContinuedEqualsTheUncutRead) {
  std::size_t cuts = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    Scenario scenario(seed);
    const auto uncut = test::read_places(scenario.request, scenario.source);
    ReadRequest request = scenario.request;
    Places places;
    std::uint64_t scanned = 0;
    for (;; ++cuts) {
      request.search.limit = request.search.max_scan.most = std::nullopt;
      if (scenario.below(3) > 0) request.search.limit = 1 + scenario.below(30);
      if (scenario.below(2) > 0) request.search.max_scan.most = 1 + scenario.below(120);
      const auto piece = test::read_places(request, scenario.source);
      places.insert(places.end(), piece.places.begin(), piece.places.end());
      scanned += piece.summary.tally.scanned;
      if (piece.summary.stop == Stop::End) break;
      if (piece.summary.stop == Stop::Limit) {
        ASSERT_EQ(piece.places.size(), request.search.limit) << "seed " << seed;
      } else {
        ASSERT_EQ(piece.summary.stop, Stop::ScanCeiling) << "seed " << seed;
        ASSERT_EQ(piece.summary.tally.scanned, request.search.max_scan.most) << "seed " << seed;
      }
      request = test::continued(request, piece);
      // Records that arrive between the pieces are past the original end.
      scenario.source.logs.front().append_values({"failed"});
    }
    ASSERT_EQ(scenario.comparable(places), scenario.comparable(uncut.places)) << "seed " << seed;
    ASSERT_EQ(scanned, uncut.summary.tally.scanned) << "seed " << seed;
  }
  EXPECT_GT(cuts, seeds);
}

}  // namespace
}  // namespace sluice::scan
