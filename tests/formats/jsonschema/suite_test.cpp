// The JSON Schema Test Suite. Every case passes.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "base/core/text_file.h"
#include "base/json/write.h"
#include "formats/jsonschema/support.h"
#include "formats/jsonschema/value.h"

namespace sluice::jsonschema {
namespace {

namespace fs = std::filesystem;
using json::Node;
using test::must;

Node member(Node object, std::string_view name) { return find_member(object, name).value(); }

std::string text_of(Node node) {
  std::string text;
  json::append_compact(text, node);
  return text;
}

References remotes_in(const fs::path& folder) {
  References remotes;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    remotes.emplace_back(
        "http://localhost:1234/" + entry.path().lexically_relative(folder).string(),
        must(read_file(entry.path())));
  }
  return remotes;
}

void run_suite(const std::string& draft, std::size_t cases) {
  const char* const given = std::getenv("SLUICE_SUITES");
  const fs::path suites = given != nullptr ? given : SLUICE_SOURCE_DIR "/../shared/suites";
  const fs::path suite = suites / "json-schema";
  if (!fs::exists(suite)) GTEST_SKIP() << "the JSON Schema Test Suite is not in " << suites;

  const References remotes = remotes_in(suite / "remotes");
  std::size_t passed = 0;
  json::Parser parser;
  for (const auto& file : fs::directory_iterator(suite / "tests" / ("draft" + draft))) {
    const std::string text = must(read_file(file.path()));
    const Node groups = must(schema::parse_document(text, parser));
    for (const Node group : groups.children()) {
      SCOPED_TRACE(file.path().filename().string() + ": " + text_of(member(group, "description")));
      const Node schema = member(group, "schema");
      const bool needs_draft = schema.is_container() && !find_member(schema, "$schema");
      const auto codec =
          compiled(needs_draft ? in_draft(draft, text_of(schema)) : text_of(schema), remotes);
      EXPECT_TRUE(codec) << codec.error().message;
      if (!codec) continue;
      const Node tests = member(group, "tests");
      for (const Node one : tests.children()) {
        const std::string refusal = verdict(**codec, text_of(member(one, "data")));
        const bool agrees = refusal.empty() == (member(one, "valid").text() == "true") &&
                            !refusal.contains("was stopped");
        EXPECT_TRUE(agrees) << member(one, "description").text() << ": " << refusal;
        passed += agrees ? 1 : 0;
      }
    }
  }
  EXPECT_GE(passed, cases);
}

TEST(Suite, Draft4) { run_suite("4", 618); }
TEST(Suite, Draft7) { run_suite("7", 927); }
TEST(Suite, Draft2020) { run_suite("2020-12", 1299); }

}  // namespace
}  // namespace sluice::jsonschema
