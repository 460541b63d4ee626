#include "engine/query/options.h"

#include <gmock/gmock.h>

#include "base/json/parser.h"
#include "support/expect.h"

namespace sluice::query {
namespace {

using test::must;

/// A search that is read from `text` and written again, or its refusal.
std::string round_trip(const std::string& text) {
  json::Parser parser;
  json::Members members(must(parser.parse(text)).value());
  const Search search = read_search(members);
  const auto failure = members.finish();
  return failure ? failure->error.message : to_json(search).text();
}

TEST(SearchOptions, EveryFlagSurvivesTheWayToAServer) {
  const std::map<std::string_view, std::string> samples{
      {"--avro-nulls", "hide"},
      {"--avro-unions", "full"},
      {"--pass", "orders:1:7"},
      {"--cursor", encode_cursor({.topics = {{"t", "", 1, {{0, {2, 5}}}}}})},
      {"--isolation", "read_committed"},
      {"--sort", "time"},
      {"--from", "2026-01-02"},
      {"--to", "2026-01-02"}};
  Search plain;
  must(option_for("--regex").parse(plain, "a"));
  for (const SearchOption& option : search_options()) {
    if (option.flag.empty()) continue;
    // With a text, this flag is the filter.
    Search search = option.flag == "-w,--word" ? Search() : plain;
    const auto sample = samples.find(option.flag);
    must(option.parse(search, sample == samples.end() ? "7" : sample->second));
    const std::string written = to_json(search).text();
    EXPECT_NE(written, to_json(plain).text()) << option.flag;
    EXPECT_EQ(round_trip(written), written) << option.flag;
  }
}

TEST(SearchOptions, NoCeilingDiffersFromTheUsualOne) {
  Search search;
  EXPECT_FALSE(to_json(search).text().contains("maxScan"));
  must(option_for("--max-scan").parse(search, "None"));
  EXPECT_THAT(round_trip(to_json(search).text()), testing::HasSubstr(R"("maxScan":"none")"));
}

TEST(SearchOptions, RivalsAreNamedAsTheUserSpeltThem) {
  EXPECT_EQ(round_trip(R"({"offset":1,"from":1})"),
            "from: give only one of offset, from and fromGroup");
  EXPECT_EQ(rivalry(option_for("--from"), &Spelling::flag),
            "give only one of --offset, --from and --from-group");
}

}  // namespace
}  // namespace sluice::query
