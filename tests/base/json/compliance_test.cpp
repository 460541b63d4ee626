// The JSONPath Compliance Test Suite.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "base/json/support.h"

namespace sluice::json {
namespace {

std::optional<Node> member(Node object, std::string_view name) {
  for (const Node child : object.children()) {
    if (child.name().text() == name) return child;
  }
  return std::nullopt;
}

/// A text that is the same for the same value, however its strings were escaped.
std::string canonical(Node node) {
  if (!node.is_container()) return compact(node);
  const bool object = node.kind() == Kind::Object;
  std::string text = object ? "{" : "[";
  for (const Node child : node.children()) {
    text += (object ? compact(child.name()) + ":" : "") + canonical(child) + ",";
  }
  return text + (object ? "}" : "]");
}

class Compliance : public testing::Test {
 protected:
  void SetUp() override {
    const char* const given = std::getenv("SLUICE_SUITES");
    const std::filesystem::path suites =
        given != nullptr ? given : SLUICE_SOURCE_DIR "/../shared/suites";
    const std::ifstream file(suites / "jsonpath-cts/cts.json");
    if (!file) GTEST_SKIP() << "the JSONPath compliance suite is not in " << suites;
    text_ = (std::ostringstream() << file.rdbuf()).str();
  }

  std::vector<Node> cases(bool valid) {
    std::vector<Node> found;
    const Node all = member(test::must(parser_.parse(text_)).value(), "tests").value();
    for (const Node one : all.children()) {
      if (member(one, "invalid_selector").has_value() != valid) found.push_back(one);
    }
    return found;
  }

 private:
  std::string text_;
  Parser parser_;
};

TEST_F(Compliance, ValidPathsGiveTheRightNodes) {
  const auto valid = cases(true);
  EXPECT_EQ(valid.size(), 456);
  for (const Node one : valid) {
    SCOPED_TRACE(member(one, "name")->text());
    std::set<std::string> allowed;
    if (const auto result = member(one, "result")) {
      allowed.insert(canonical(*result));
    } else {
      for (const Node order : member(one, "results")->children()) allowed.insert(canonical(order));
    }
    const auto nodes = try_select(member(one, "selector")->text(), *member(one, "document"));
    ASSERT_TRUE(nodes) << nodes.error().message;
    Parser parser;
    EXPECT_TRUE(allowed.contains(canonical(test::must(parser.parse(*nodes)).value()))) << *nodes;
  }
}

TEST_F(Compliance, InvalidPathsAreRefusedUnlessTheyAreJayways) {
  const auto invalid = cases(false);
  EXPECT_EQ(invalid.size(), 247);
  std::set<std::string_view> accepted;
  for (const Node one : invalid) {
    const std::string_view path = member(one, "selector")->text();
    if (Path::compile(path)) accepted.insert(path);
  }
  EXPECT_EQ(accepted, (std::set<std::string_view>{"$ ", "$.1"}));
}

}  // namespace
}  // namespace sluice::json
