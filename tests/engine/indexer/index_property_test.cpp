#include <gtest/gtest.h>

#include "base/text/dice.h"
#include "engine/indexer/indexed_topic.h"
#include "engine/query/options.h"
#include "engine/scan/decoding.h"
#include "formats/serde/built_in.h"

namespace sluice::indexer {
namespace {

using filter::FilterMode;
using test::Dice;
using test::must;

/// Each is a JSON value, and then what a user might type to find it.
constexpr std::pair<const char*, const char*> rare_values[] = {{R"("Ord-007")", "ord-007"},
                                                               {R"("tROMS\u00d8")", "Tromsø"},
                                                               {"1990e-2", "19.9"},
                                                               {"19.90", "19.900"},
                                                               {R"("0042")", "0042"},
                                                               {"42", "42.0"},
                                                               {R"("10.2.7.1")", "10.2.7.1"},
                                                               {R"("a\nb9")", "b9"},
                                                               {R"(["x1", 8])", "x1"},
                                                               {R"("{\"id\":\"deep5\"}")", "deep5"},
                                                               {R"("\u212Aelvin")", "kelvin"},
                                                               {"-0.50", "-.5"}};

/// A topic that changes as Kafka's do, with its indexes.
class History {
 public:
  explicit History(unsigned seed) : dice_(seed), topic_(2, seed), has_oddities_(dice_.one_in(3)) {
    append();
    topic_.build(pick_fields());
  }

  void change() {
    test::Log& log = topic_.source.logs[dice_.below(2)];
    switch (dice_.below(10)) {
      case 0:
        has_compacted_ = true;
        return log.compact([this](const test::StoredRecord&) { return dice_.one_in(3); });
      case 1:
        log.start +=
            static_cast<Offset>(dice_.below(static_cast<std::size_t>(log.end - log.start) / 2 + 1));
        return log.compact(
            [&](const test::StoredRecord& record) { return record.offset < log.start; });
      case 2:
        log.truncate(dice_.below(log.batches.size() + 1));
        return append();
      case 3:
        topic_.source.logs.assign(2, {});
        ++topic_.source.topic_id.back();
        return append();
      case 4:
        topic_.decoding = pick_decoding();
        return;
      case 5:
        return append();
      default:
        topic_.build(pick_fields());
    }
  }

  /// Runs a search with the index and without, and gives the offsets that it skipped.
  std::uint64_t compare() {
    query::Search search = pick_search();
    SCOPED_TRACE(query::to_json(search).text());
    if (topic_.decoding.masking &&
        !scan::check_masks(*topic_.decoding.masking, search,
                           must(filter::CompiledFilter::compile(search.filter))))
      return 0;
    test::Reading indexed = topic_.read(search);
    const std::uint64_t skipped = indexed.summary.tally.skipped;
    while (indexed.summary.stop == scan::Stop::Limit) {
      query::Search rest = search;
      rest.cursor = indexed.summary.cursor;
      test::Reading more = topic_.read(rest);
      indexed.places.insert(indexed.places.end(), more.places.begin(), more.places.end());
      indexed.summary = more.summary;
    }
    const bool is_whole = !std::exchange(search.limit, std::nullopt);
    search.no_index = true;
    test::Reading scanned = topic_.read(search);

    // Only the merge gives partitions an order, by the timestamps that were there to index.
    if (!search.newest || has_compacted_) {
      for (test::Places* places : {&indexed.places, &scanned.places})
        std::ranges::stable_sort(*places, {}, &test::Place::first);
    }
    EXPECT_EQ(indexed.places, scanned.places);
    EXPECT_EQ(scanned.summary.tally.skipped, 0U);
    if (!is_whole) return skipped;
    EXPECT_EQ(indexed.summary.stop, scanned.summary.stop);
    const auto not_broken = [](std::vector<scan::Unsearched> all) {
      std::erase_if(
          all, [](const auto& each) { return each.format == scan::PayloadFormat::BrokenJson; });
      return all;
    };
    if (!has_fields_) {
      EXPECT_EQ(not_broken(indexed.summary.unsearched), not_broken(scanned.summary.unsearched));
    }
    if (topic_.decoding.masking) {
      EXPECT_EQ(indexed.summary.tally.partial, scanned.summary.tally.partial);
    }
    return skipped;
  }

 private:
  using Offset = client::Offset;

  std::string pick_value() {
    return dice_.one_in(12) ? dice_.pick(rare_values).first : formatted("\"v{}\"", dice_.below(40));
  }

  test::StoredRecord pick_record(Offset offset) {
    test::StoredRecord record{.offset = offset,
                              .timestamp = ++time_ + static_cast<Timestamp>(dice_.below(30)),
                              .key = formatted("k{}", dice_.below(60))};
    record.value = formatted(R"({{"id":{},"in":{{"id":{}}},"pin":{}}})", pick_value(), pick_value(),
                             pick_value());
    if (dice_.one_in(15)) record.value = '[' + *record.value + ']';
    if (dice_.one_in(10)) record.header = dice_.pick(rare_values).second;
    if (dice_.one_in(20)) record.value.reset();
    if (dice_.one_in(20)) record.key.reset();
    if (!has_oddities_ || !dice_.one_in(12)) return record;
    const std::string odd[] = {"\x1f\x8b\x08 ord-007", "a line with Ord-007",         "42",
                               R"({"id":"Ord-007",})", std::string("\0\0\0\0\1x", 6), "\"x1\xFF\""};
    (dice_.one_in(4) ? record.key : record.value) = dice_.pick(odd);
    return record;
  }

  void append() {
    for (std::size_t batches = 6 + dice_.below(12); batches > 0; --batches) {
      std::vector<test::StoredRecord> records;
      // An aborted transaction and its marker leave offsets that a committed reader never gets.
      Offset offset = dice_.one_in(5) ? 3 : 0;
      for (std::size_t left = 1 + dice_.below(8); left > 0; --left)
        records.push_back(pick_record(offset++));
      topic_.source.logs[dice_.below(2)].append(std::move(records));
    }
  }

  std::vector<std::string> pick_fields() {
    const std::vector<std::string> choices[] = {
        {"$.id"}, {"$.in"}, {"key:$", "header:h"}, {"$..id"}};
    if (!dice_.one_in(4)) return {};
    has_fields_ = true;
    return dice_.pick(choices);
  }

  scan::Decoding pick_decoding() {
    if (dice_.one_in(4)) return {.serdes = {.value = serde::find("hex")}, .value_chosen = true};
    if (dice_.one_in(4)) return {};
    const char* const paths[] = {"$.pin", "$.in.id"};
    const char* const treatments[] = {"redact", "remove", "keep-last:2"};
    const auto mask = must(mask::Mask::compile({.name = "m",
                                                .topics = {"t"},
                                                .value = {.paths = {dice_.pick(paths)}},
                                                .with = dice_.pick(treatments)}));
    return must(scan::choose_decoding(must(serde::Catalog::make({}, nullptr)), "t", {}, {mask}));
  }

  query::Search pick_search() {
    const auto& [stored, typed] = dice_.pick(rare_values);
    const std::string literal = std::string(stored).starts_with('[') ? "\"x1\"" : stored;
    const char* const targets[] = {"$.id",    "$.in.id",  "$..id", "$.id[*]",
                                   "$[0].id", "header:h", "value"};
    const std::string paths[] = {formatted("$[?(@.id == {})]", literal),
                                 formatted("$[?@.id == {}]", literal),
                                 formatted("$[?(@.id == {} || @.in.id in ['v1', 42])]", literal),
                                 formatted("$.in[?(@.id == {} && $.id != 'v2')]", literal),
                                 formatted("$[?(!(@.id == {}))]", literal),
                                 formatted("$[?(@.id == {} || @.pin > 3)]", literal)};
    query::Search search{.newest = dice_.one_in(3)};
    switch (dice_.below(6)) {
      case 0:
        search.filter = {.box = {{FilterMode::Contains, dice_.one_in(6) ? "07" : typed}},
                         .anywhere = dice_.one_in(2),
                         .word = true};
        break;
      case 1:
        search.filter.box = {FilterMode::JsonPath, dice_.pick(paths)};
        break;
      case 2:
        search.key = formatted("k{}", dice_.below(60));
        search.latest = dice_.one_in(2);
        break;
      case 3:
        search.to = static_cast<Timestamp>(dice_.below(static_cast<std::size_t>(time_)));
        if (!search.newest && dice_.one_in(2)) search.lateness = std::chrono::milliseconds(20);
        break;
      default:
        search.filter.conditions = {
            formatted("{} {} {}", dice_.pick(targets), dice_.one_in(8) ? "!=" : "=", typed)};
    }
    if (!search.to && dice_.one_in(5))
      search.from = static_cast<Timestamp>(dice_.below(static_cast<std::size_t>(time_)));
    if (dice_.one_in(5)) search.to_offset = static_cast<Offset>(dice_.below(60));
    if (!search.lateness && dice_.one_in(4)) search.limit = 2 + dice_.below(20);
    return search;
  }

  Dice dice_;
  test::IndexedTopic topic_;
  const bool has_oddities_;
  Timestamp time_ = 0;
  bool has_compacted_ = false;
  bool has_fields_ = false;
};

TEST(Index, NeverChangesWhatASearchGives) {
  int searches_that_skipped = 0;
  for (unsigned seed = 0; seed < 25 && !HasFailure(); ++seed) {
    History history(seed);
    for (int step = 0; step < 8; ++step) {
      SCOPED_TRACE(formatted("seed {}, step {}", seed, step));
      for (int search = 0; search < 5; ++search)
        searches_that_skipped += history.compare() > 0 ? 1 : 0;
      history.change();
    }
  }
  EXPECT_GT(searches_that_skipped, 300) << "of 1,000";
}

/// What a masked reader can see of a topic whose hidden values depend on `secrets`.
std::string observed(unsigned secrets, bool masked) {
  Dice secret(secrets);
  test::IndexedTopic topic(1, secrets);
  for (int number = 0; number < 200;) {
    std::vector<std::string> values;
    // Where a batch ends depends on the stored sizes too.
    for (std::size_t left = 1 + secret.below(9); left > 0 && number < 200; --left, ++number) {
      const std::string pin = secret.one_in(9) ? "n17" : std::string(secret.below(400), 'x');
      values.push_back(formatted(R"({{"id":"n{}","pin":"{}"}})", number, pin));
    }
    topic.source.logs[0].append_values(values);
  }
  const auto mask =
      must(mask::Mask::compile({.name = "m", .topics = {"t"}, .value = {.paths = {"$.pin"}}}));
  if (masked)
    topic.decoding =
        must(scan::choose_decoding(must(serde::Catalog::make({}, nullptr)), "t", {}, {mask}));
  std::string seen = std::to_string(topic.build().size);
  for (const filter::FilterSpec& spec :
       {filter::FilterSpec{.box = {{FilterMode::Contains, "n17"}}, .word = true},
        filter::FilterSpec{.conditions = {"$.id = n150"}}}) {
    const scan::ReadCounts tally = topic.read({.filter = spec}).summary.tally;
    EXPECT_GT(tally.skipped, 0U);
    seen += formatted(" {} {} {}", tally.matched, tally.scanned, tally.skipped);
  }
  return seen;
}

TEST(Index, ShowsAMaskedReaderNothingThatDependsOnWhatIsHidden) {
  for (unsigned secrets = 2; secrets < 6; ++secrets) {
    EXPECT_EQ(observed(1, true), observed(secrets, true));
    EXPECT_NE(observed(1, false), observed(secrets, false));
  }
}

}  // namespace
}  // namespace sluice::indexer
