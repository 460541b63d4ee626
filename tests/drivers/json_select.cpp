// Reads lines of PATH, a tab and DOCUMENT. Answers each with the selected nodes as a JSON array, or
// with `refused` (the path), `invalid` (the document) or `failed` (a limit).

#include <iostream>
#include <string>
#include <string_view>

#include "base/json/parser.h"
#include "base/json/path.h"
#include "base/json/write.h"

namespace sluice::json {
namespace {

std::string answer(std::string_view line, Parser& parser, PathScratch& scratch) {
  const std::size_t tab = line.find('\t');
  const auto path = Path::compile(line.substr(0, tab));
  if (!path) return "refused";
  const auto root = parser.parse(line.substr(tab + 1));
  if (!root) return "failed";
  if (!*root) return "invalid";

  std::string nodes;
  const auto done = path->any_of(**root, scratch, [&](Node node) {
    if (!nodes.empty()) nodes += ',';
    append_compact(nodes, node);
    return false;
  });
  return done ? "[" + nodes + "]" : "failed";
}

}  // namespace
}  // namespace sluice::json

int main() {
  sluice::json::Parser parser;
  sluice::json::PathScratch scratch;
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << sluice::json::answer(line, parser, scratch) << '\n';
  }
}
