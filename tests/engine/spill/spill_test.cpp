#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "engine/spill/counters.h"
#include "engine/spill/sorter.h"
#include "support/expect.h"

namespace sluice::spill {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

std::string random_key(std::mt19937& random) {
  std::string key(random() % 12, 'k');
  for (char& byte : key) byte = "\0ak\xFF"[random() % 4];
  return key;
}

Rows drained(Sorter& sorter) {
  Rows rows;
  test::must(sorter.drain([&](Bytes key, Bytes payload) {
    rows.emplace_back(key, payload);
    return Result<>();
  }));
  return rows;
}

TEST(Sorter, GivesTheFirstRowsInOrderWhateverItsMemory) {
  std::seed_seq seed{17};
  std::mt19937 random(seed);
  Rows rows;
  for (int row = 0; row < 3000; ++row) {
    rows.emplace_back(random_key(random) + std::to_string(row),
                      std::string(row % 500 == 0 ? 300'000 : random() % 2000, 'p'));
  }
  Rows sorted = rows;
  std::ranges::sort(sorted);
  for (const std::size_t memory : {512 * kib, 64 * mib}) {
    for (const std::optional<std::uint64_t> most : {std::optional<std::uint64_t>(), {1}, {700}}) {
      Sorter sorter({memory}, most);
      for (const auto& [key, payload] : rows) test::must(sorter.add(key, payload));
      Rows expected = sorted;
      expected.resize(most.value_or(rows.size()));
      EXPECT_TRUE(drained(sorter) == expected) << memory;
    }
  }
}

TEST(Sorter, RefusesMoreRunsThanItCanMerge) {
  Sorter sorter({16 * kib});
  Result<> added;
  for (int row = 0; row < 100 && added; ++row) added = sorter.add("key", std::string(8 * kib, 'p'));
  EXPECT_EQ(added.error().fault, Fault::Limit);
}

TEST(Sorter, StopsWhenItsPatienceEnds) {
  Sorter sorter({64 * mib, []() -> Result<> { return fail(Fault::Cancelled, "stop"); }});
  for (int row = 0; row < 20'000; ++row) test::must(sorter.add("", ""));
  EXPECT_EQ(sorter.drain([](Bytes, Bytes) { return Result<>(); }).error().fault, Fault::Cancelled);
}

TEST(CounterTable, AddsUpEachKeyAcrossRuns) {
  std::seed_seq seed{18};
  std::mt19937 random(seed);
  for (const std::size_t memory : {256 * kib, 64 * mib}) {
    CounterTable table({memory});
    std::map<std::string, std::vector<std::int64_t>> amounts;
    const auto keeps = [](Bytes key) { return static_cast<CounterValue::Keeps>(key.size() % 3); };
    for (int row = 0; row < 10'000; ++row) {
      const std::string key = random_key(random);
      amounts[key].push_back(static_cast<std::int64_t>(random() % 100) - 50);
      test::must(table.add(key, {amounts[key].back(), 1, keeps(key)}));
    }
    auto expected = amounts.begin();
    test::must(table.drain([&](Bytes key, const CounterValue& counter) {
      const auto& [name, all] = *expected++;
      const std::int64_t results[] = {std::ranges::fold_left(all, 0, std::plus()),
                                      std::ranges::min(all), std::ranges::max(all)};
      EXPECT_EQ(key, name);
      EXPECT_EQ(counter.count, all.size());
      EXPECT_EQ(static_cast<std::int64_t>(counter.amount), results[key.size() % 3]);
      return Result<>();
    }));
    EXPECT_EQ(expected, amounts.end());
  }
}

}  // namespace
}  // namespace sluice::spill
