#include "base/json/skimmer.h"

#include <algorithm>
#include <utility>

#include "base/core/bytes.h"
#include "base/json/outline.h"
#include "base/json/outline_walk.h"
#include "base/json/parser.h"

namespace sluice::json {
namespace {

constexpr std::size_t largest_skimmed = 64 * kib;

/// Learning costs as much as several parses. So a skimmer earns 1 for a document that fits, pays
/// for one that does not, and leaves a number of documents to the parser when it cannot pay.
constexpr int most_credit = 2048;
constexpr int price_of_a_miss = 32;
constexpr int documents_left_alone = 16384;
/// Shortcuts are taken from a few documents, once enough have shown which sizes are steady.
constexpr std::size_t first_for_shortcuts = 256;
constexpr std::size_t documents_for_shortcuts = 16;

}  // namespace

struct Skimmer::Memory {
  std::shared_ptr<const Projection> projection;
  Outlines outlines;
  Parser parser;
  OutlineWalk walk;
  int credit = most_credit;
  int left_alone = 0;
  std::size_t skimmed = 0;
};

Skimmer::Skimmer(std::shared_ptr<const Projection> projection)
    : memory_(std::make_unique<Memory>(std::move(projection))) {}
Skimmer::Skimmer(Skimmer&& other) noexcept = default;
Skimmer& Skimmer::operator=(Skimmer&& other) noexcept = default;
Skimmer::~Skimmer() = default;

const Token* Skimmer::skim(std::string_view text) {
  Memory& memory = *memory_;
  if (memory.left_alone > 0 || text.size() > largest_skimmed ||
      !walk_outlines(memory.outlines.start(), text, memory.walk))
    return nullptr;
  memory.credit = std::min(memory.credit + 1, most_credit);
  if (memory.skimmed++ - first_for_shortcuts < documents_for_shortcuts) [[unlikely]]
    memory.outlines.add_shortcuts(text, *memory.projection);
  return memory.walk.tokens.data();
}

Result<std::optional<Node>> Skimmer::parse(std::string_view text) {
  if (const Token* const root = skim(text)) return Node(root);
  Memory& memory = *memory_;
  if (memory.left_alone > 0 || text.size() > largest_skimmed) {
    memory.left_alone = std::max(memory.left_alone - 1, 0);
    return memory.parser.parse(text);
  }
  const std::optional<Node> root = SLUICE_TRY(memory.parser.parse(text));
  if (!root || !root->is_container()) return root;
  memory.outlines.learn(text, *memory.projection);
  memory.credit -= price_of_a_miss;
  if (memory.credit < 0) {
    memory.credit = most_credit;
    memory.left_alone = documents_left_alone;
  }
  return root;
}

}  // namespace sluice::json
