#include "engine/filter/literal_chooser.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <string_view>

#include "base/json/path/syntax.h"

namespace sluice::filter {
namespace {

/// Anything shorter is found in too many records to be worth a search.
constexpr std::size_t shortest_piece = 3;
constexpr std::size_t most_literals = 4;

/// Whether `byte` stands for itself in JSON, and can only be inside one name or value.
bool stays_in_token(char byte) {
  return byte >= ' ' && byte <= '~' && !std::string_view(R"("\{}[],:)").contains(byte);
}

/// How much of the start of `piece` could be the end of an escape, such as `\n` or `\u001b`.
std::size_t escape_tail(std::string_view piece) {
  const auto lower = [](unsigned char byte) { return static_cast<char>(std::tolower(byte)); };
  if (piece.empty()) return 0;
  if (std::string_view("nrt/").contains(lower(piece.front()))) return 1;
  const std::size_t start = lower(piece.front()) == 'u' ? 1 : 0;
  const std::string_view digits = piece.substr(start, 4);
  return start + std::min(digits.size(), digits.find_first_not_of("0123456789abcdefABCDEF"));
}

/// With `whole`, `literal` is a whole text or a decoded string, and so starts outside any escape.
void add_pieces(std::string_view literal, bool whole, std::vector<std::string>& pieces) {
  for (auto at = literal.begin(); at != literal.end();) {
    const auto start = std::find_if(at, literal.end(), stays_in_token);
    at = std::find_if_not(start, literal.end(), stays_in_token);
    std::string_view piece(start, at);
    if (start == literal.begin() ? !whole : start[-1] == '\\') {
      piece.remove_prefix(escape_tail(piece));
    }
    if (piece.size() >= shortest_piece) pieces.emplace_back(piece);
  }
}

}  // namespace

std::vector<RequiredLiteral> literals_of(const Predicate& test) {
  std::vector<std::string> pieces;
  if (test.path) {
    for (const auto& literal : test.path->required_literals()) add_pieces(literal, true, pieces);
  }
  // What a function computes is stored nowhere.
  if (!test.path || !test.path->syntax().query.function) {
    for (const std::string& literal : test.comparison.required_literals) {
      add_pieces(literal, test.comparison.literal_is_whole, pieces);
    }
  }
  std::ranges::stable_sort(pieces, std::greater(), &std::string::size);
  std::vector<RequiredLiteral> literals;
  for (const std::string& piece : pieces) {
    if (literals.size() < most_literals) literals.emplace_back(piece, text::FoldedSearch(piece));
  }
  return literals;
}

const RequiredLiteral* LiteralChooser::look_up(Question question,
                                               const serde::SchemaText& schema_text) {
  const auto [answer, is_new] = answers_.try_emplace(question);
  if (is_new) {
    const std::vector<RequiredLiteral>& literals = question.first->literals;
    const auto best = std::ranges::find_if(
        literals, [&](const RequiredLiteral& each) { return schema_text.only_stored(each.piece); });
    if (best != literals.end()) answer->second = &*best;
  }
  return answer->second;
}

}  // namespace sluice::filter
