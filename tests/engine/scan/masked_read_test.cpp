#include <gtest/gtest.h>

#include "base/text/dice.h"
#include "engine/record/record.h"
#include "engine/scan/decoding.h"
#include "engine/scan/memory_source.h"
#include "engine/scan/read.h"
#include "formats/serde/built_in.h"
#include "support/expect.h"

namespace sluice::scan {
namespace {

using filter::FilterMode;
using test::must;

/// Writes down all that an output could.
class Witness final : public Sink, public Renderer {
 public:
  std::unique_ptr<Renderer> renderer() override { return std::make_unique<Witness>(); }
  bool tick(const Progress& /*progress*/) override { return true; }

  Result<> render(record::RecordView& record, std::string& out) override {
    out += std::to_string(record.offset());
    for (record::Payload* field : {&record.key(), &record.value()}) {
      const record::DecodedText& content = *SLUICE_TRY(field->decode());
      out += formatted(" {} {} {} {}", field->bytes().value_or("null"),
                       content.text.value_or("null"), content.serde, content.note);
    }
    out += '\n';
    return {};
  }

  Result<> write(std::string_view rendered) override {
    seen += rendered;
    return {};
  }

  std::string seen;
};

/// The records depend on `seed`, and their hidden content on `secrets` too.
void fill(test::Log& log, unsigned seed, unsigned secrets) {
  const std::string hidden[] = {R"("zq-551")", R"("oak")",         "12",
                                "null",        R"({"zq":[1, 2]})", "\"zq\xFF\""};
  const std::string shown[] = {"oak", "elm"};
  test::Dice dice(seed);
  test::Dice secret(secrets);
  for (int batch = 0; batch < 6; ++batch) {
    std::vector<test::StoredRecord> records;
    for (client::Offset offset = 0; offset < 5; ++offset) {
      std::optional<std::string> value =
          formatted(R"({{"pin": {}, "tree": "{}", "cards": [{{"pin":{}}}]}})", secret.pick(hidden),
                    dice.pick(shown), secret.pick(hidden));
      if (dice.one_in(8)) value = "not JSON " + secret.pick(hidden);
      if (dice.one_in(8)) value.reset();
      records.push_back({offset, offset, secret.pick(hidden), value});
    }
    log.append(records);
  }
}

std::string answer(ReadRequest request, const serde::Serdes& asked, bool masked, unsigned seed,
                   unsigned secrets) {
  test::MemorySource source(1, seed);
  fill(source.logs[0], seed, secrets);
  const auto masking = std::make_shared<mask::Masking>();
  masking->masks = {must(mask::Mask::compile({.name = "pii",
                                              .topics = {"t"},
                                              .key = {.whole = true},
                                              .value = {.paths = {"$.pin", "$.cards.pin"}}}))};
  request.search.topics = {"t"};
  request.decoding = [&](const std::string&) {
    return Decoding{.serdes = asked, .masking = masked ? masking : nullptr};
  };
  Witness witness;
  const auto summary = read(request, source, witness);
  if (!summary) return summary.error().message;
  const ReadCounts& tally = summary->tally;
  EXPECT_EQ(summary->masked, masked);
  for (const auto& hits : masking->masks.front()->hits())
    witness.seen += formatted("{}={} ", hits.path, hits.count);
  return formatted("{}{} {} {} {} {} {} {}", witness.seen, name_of(summary->stop), tally.scanned,
                   tally.matched, tally.bytes, tally.fallbacks, tally.partial,
                   summary->cursor ? encode_cursor(*summary->cursor) : "");
}

TEST(MaskedRead, AnswersAlikeForTopicsThatDifferOnlyInWhatIsHidden) {
  const filter::FilterSpec filters[] = {
      {},
      {.box = filter::MainFilter{FilterMode::Contains, "zq"}, .anywhere = true},
      {.box = filter::MainFilter{FilterMode::Contains, "7A 71"}},
      {.box = filter::MainFilter{FilterMode::Contains, "oak"}},
      {.box = filter::MainFilter{FilterMode::Regex, "^.{50,}$"}},
      {.box = filter::MainFilter{FilterMode::JsonPath, "$[?(@.tree=='oak')]"}},
      {.conditions = {"value contains 12"}},
      {.conditions = {"$.pin = oak"}}};
  const char* const serdes[] = {"string", "string", "hex", "int32", "msgpack"};
  test::Dice dice(5);
  int told_apart_unmasked = 0;
  for (unsigned seed = 0; seed < 80; ++seed) {
    ReadRequest request{.search = {.newest = dice.one_in(3)},
                        .filter = must(filter::CompiledFilter::compile(dice.pick(filters)))};
    if (dice.one_in(3)) request.search.limit = 1 + dice.below(9);
    if (dice.one_in(3)) request.memory = dice.below(8 * kib);
    const serde::Serdes asked{serde::find(dice.pick(serdes)), serde::find(dice.pick(serdes))};
    const std::string first = answer(request, asked, true, seed, 1);
    ASSERT_EQ(first, answer(request, asked, true, seed, 2));
    ASSERT_FALSE(first.contains("zq")) << first;
    if (answer(request, asked, false, seed, 1) != answer(request, asked, false, seed, 2))
      ++told_apart_unmasked;
  }
  EXPECT_GT(told_apart_unmasked, 60);
}

TEST(MaskedRead, FindsWhatIsNotHidden) {
  const ReadRequest request{
      .filter = must(filter::CompiledFilter::compile({.conditions = {"$.tree = oak"}}))};
  const auto offsets = [&](bool masked) {
    std::string found;
    const std::string all = answer(request, {}, masked, 1, 1);
    std::istringstream lines(all.substr(0, all.rfind('\n')));
    for (std::string line; std::getline(lines, line);)
      found += line.substr(0, line.find(' ')) + ' ';
    return found;
  };
  EXPECT_EQ(offsets(true), offsets(false));
  EXPECT_TRUE(answer(request, {}, true, 1, 1)
                  .contains(R"({"pin":"***","tree":"oak","cards":[{"pin":"***"}]})"));
}

/// A read of `values` under one mask.
struct Masked {
  Masked(const std::vector<std::string>& values, const std::string& with, ReadRequest request = {})
      : mask(must(mask::Mask::compile({.name = "pii",
                                       .topics = {"t"},
                                       .value = {.paths = {"$.pin", "$.pni"}},
                                       .with = with}))) {
    test::MemorySource source(1);
    source.logs[0].append_values(values);
    request.search.topics = {"t"};
    request.decoding = [&](const std::string& topic) {
      return choose_decoding(must(serde::Catalog::make({}, nullptr)), topic, {}, {mask});
    };
    Witness witness;
    summary = must(read(request, source, witness));
  }

  mask::MaskPtr mask;
  Summary summary;
};

TEST(MaskedRead, CountsHitsOnlyInScannedRecordsAndRemovalsOnlyOnce) {
  const std::vector<std::string> values(9, R"([{"pin":1},{"pin":2}])");
  const auto counts = [&](const std::string& with, const ReadRequest& request) {
    const auto hits = Masked(values, with, request).mask->hits();
    return std::vector{hits.at(0).count, hits.at(1).count};
  };
  using Counts = std::vector<std::uint64_t>;
  EXPECT_EQ(counts("redact", {}), (Counts{9, 0}));
  EXPECT_EQ(counts("redact", {.search = {.limit = 2}}), (Counts{2, 0}));
  EXPECT_EQ(counts("redact", {.search = {.newest = true, .limit = 3}}), (Counts{3, 0}));
  EXPECT_EQ(counts("remove", {}), (Counts{1, 0}));
}

TEST(MaskedRead, GivesTheSameWhetherOrNotItMasksWhatCannotMatch) {
  const std::string values[] = {R"({"pin":1,"n":5})",
                                R"({"pin":"x","n":1})",
                                R"({"in":{"n":5,"pin":2}})",
                                R"({"in":"{\"n\":5,\"pin\":2}"})",
                                R"([{"n":5}])",
                                R"({"n":5,})",
                                "{\"n\":5,\"a\":\"\xFF\"}",
                                "5"};
  const char* const conditions[] = {"$.n > 3", "$.n missing", "$.in.n = 5", "$.in contains ***",
                                    "$.n != 1 and value contains pin"};
  test::Dice dice(7);
  std::uint64_t spared = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<std::string> some(1 + dice.below(6));
    for (std::string& value : some) value = dice.pick(values);
    const std::string condition = dice.pick(conditions);
    const auto outcome = [&](std::vector<std::string> tests) {
      test::MemorySource source(1);
      source.logs[0].append_values(some);
      const auto mask = must(mask::Mask::compile(
          {.name = "pii", .topics = {"t"}, .value = {.paths = {"$.pin", "$.in.pin"}}}));
      const ReadRequest request{
          .search = {.topics = {"t"}, .newest = round % 2 == 0},
          .filter = must(filter::CompiledFilter::compile({.conditions = std::move(tests)})),
          .decoding = [&](const std::string& topic) {
            return choose_decoding(must(serde::Catalog::make({}, nullptr)), topic, {}, {mask});
          }};
      Witness witness;
      const Summary summary = must(read(request, source, witness));
      return std::pair(std::tuple(witness.seen, summary.tally.scanned, summary.tally.partial,
                                  summary.unsearched),
                       mask->hits().front().count);
    };
    // A test of a header runs first, and so has every record masked.
    const auto [plain, all_hits] = outcome({"header:none missing", condition});
    const auto [sifted, hits] = outcome({condition});
    EXPECT_EQ(sifted, plain) << condition;
    spared += all_hits - hits;
  }
  EXPECT_GT(spared, 5U);
}

TEST(MaskedRead, CountsWhatItWithheldEvenWhenNoFilterLooksAtIt) {
  const filter::FilterSpec spec{.box = filter::MainFilter{FilterMode::Contains, "absent"}};
  const Summary summary = Masked({"{}", "text", std::string("\0\0\0\0\1zq", 7)}, "redact",
                                 {.filter = must(filter::CompiledFilter::compile(spec))})
                              .summary;
  EXPECT_EQ(summary.tally.partial, 2U);
  EXPECT_EQ(summary.tally.fallbacks + summary.tally.framed, 0U);
  EXPECT_EQ(summary.partial_note, R"(withheld by the mask "pii", which could not read it)");
}

}  // namespace
}  // namespace sluice::scan
