#include "server/store/trail.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "server/store/database.h"
#include "support/expect.h"
#include "support/scratch.h"

namespace sluice::store {
namespace {

using test::must;
using Ids = std::vector<std::int64_t>;

Ids all_pages(Store& store, TrailQuery query) {
  const bool backwards = query.order == TrailQuery::Order::NewestFirst;
  const auto admits = query.admits;
  std::int64_t looked_at = 0;
  query.admits = [&](const auto& cluster, auto& topics) {
    ++looked_at;
    return admits(cluster, topics);
  };
  Ids ids;
  while (true) {
    looked_at = 0;
    const TrailPage page = must(read_trail(store, query));
    EXPECT_LE(looked_at, query.scan_limit);
    EXPECT_LE(page.entries.size(), query.limit);
    for (const auto& entry : page.entries) ids.push_back(entry.id);
    if (!page.next) break;
    (backwards ? query.before : query.after) = *page.next;
  }
  if (backwards) std::ranges::reverse(ids);
  return ids;
}

TEST(Trail, PagesGiveEachMatchOnceWhateverTheirBounds) {
  const test::Scratch scratch;
  const auto store = must(Store::open(scratch.path("")));
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  const auto below = [&](unsigned bound) { return static_cast<unsigned>(random() % bound); };
  const auto word = [&] { return std::string(1, static_cast<char>('a' + below(3))); };
  const auto maybe_word = [&] { return below(5) == 0 ? std::optional(word()) : std::nullopt; };

  std::vector<access::AuditEntry> entries(150);
  must(store->database().write([&](SqlConnection& connection) -> Result<> {
    for (auto& entry : entries) {
      entry = {.user = word(), .action = word(), .cluster = word()};
      while (below(2) == 0) entry.topics.push_back(word());
      SLUICE_TRY(add_entry(connection, entry));
    }
    // Each entry's time is its id, and some have been deleted.
    return connection.script("UPDATE audit SET time = id; DELETE FROM audit WHERE id % 50 < 12");
  }));

  for (int round = 0; round < 200; ++round) {
    const std::string hidden = below(2) == 0 ? word() : "";
    const TrailQuery query{
        .order = round % 2 == 0 ? TrailQuery::Order::NewestFirst : TrailQuery::Order::OldestFirst,
        .after = below(60),
        .before = 40 + below(140),
        .user = maybe_word(),
        .action = maybe_word(),
        .cluster = maybe_word(),
        .topic = maybe_word(),
        .from = below(40),
        .to = 100 + below(60),
        .admits = [&](const auto&,
                      const auto& topics) { return !std::ranges::contains(topics, hidden); },
        .limit = 1 + below(20),
        .text_limit = 1 + below(3000),
        .scan_limit = 1 + below(60)};
    Ids expected;
    for (std::int64_t id = 0; auto& entry : entries) {
      ++id;
      const bool in_range =
          id > query.after && id < query.before && id >= query.from && id <= query.to;
      if (in_range && id % 50 >= 12 && query.user.value_or(entry.user) == entry.user &&
          query.action.value_or(entry.action) == entry.action &&
          query.cluster.value_or(entry.cluster) == entry.cluster &&
          (!query.topic || std::ranges::contains(entry.topics, *query.topic)) &&
          query.admits(entry.cluster, entry.topics)) {
        expected.push_back(id);
      }
    }
    ASSERT_EQ(all_pages(*store, query), expected) << "round " << round;
  }
}

TEST(Trail, AnEntryIsOneLineOfJsonWhateverItsBytes) {
  const test::Scratch scratch;
  const auto store = must(Store::open(scratch.path("")));
  EXPECT_FALSE(must(read_trail(*store, {})).next);
  must(store->record({.user = "a\n\"\xff", .topics = {"t\"", "u"}}));
  const std::string line = must(read_trail(*store, {.topic = "t\""})).entries.at(0).json;
  EXPECT_TRUE(line.contains(R"("user":"a\n\")"
                            "\uFFFD\""))
      << line;
  EXPECT_TRUE(line.contains(R"("topics":["t\"","u"])")) << line;
}

}  // namespace
}  // namespace sluice::store
