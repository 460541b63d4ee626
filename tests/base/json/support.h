#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/parser.h"
#include "base/json/path.h"
#include "base/json/write.h"
#include "support/expect.h"

namespace sluice::json {

inline std::string compact(Node node) {
  std::string text;
  append_compact(text, node);
  return text;
}

/// The nodes that `path` selects under `root`, as a JSON array.
inline Result<std::string> try_select(std::string_view path, Node root) {
  const Path compiled = SLUICE_TRY(Path::compile(path));
  PathScratch scratch;
  std::string nodes;
  SLUICE_TRY(compiled.any_of(root, scratch, [&](Node node) {
    if (!nodes.empty()) nodes += ',';
    append_compact(nodes, node);
    return false;
  }));
  return "[" + nodes + "]";
}

inline Result<std::string> try_select(std::string_view path, std::string_view document) {
  Parser parser;
  return try_select(path, test::must(parser.parse(document)).value());
}

inline std::string select(std::string_view path, std::string_view document) {
  return test::must(try_select(path, document));
}

inline std::string repeat(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

/// Random choices that are the same on every run.
class Dice {
 public:
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::mt19937 engine_{9535};  // NOLINT(bugprone-random-generator-seed)
};

}  // namespace sluice::json
