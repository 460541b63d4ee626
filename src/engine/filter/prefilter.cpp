#include "engine/filter/prefilter.h"

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/json/path/syntax.h"
#include "base/text/utf8.h"

namespace sluice::filter {
namespace {

using Subject = Predicate::Subject;

constexpr std::size_t most_searches_kept = 16;
constexpr std::size_t most_searches_used = 3;

/// How rare a literal is likely to be. Most records of a topic have the same names.
enum class Rarity { Name, FirstOfPath, Value };

struct Literal {
  std::string text;
  Rarity rarity;
  Subject subject;
};

/// The longest part of `text` that no place where `is_cut` holds divides.
template <typename IsCut>
std::string_view longest_piece(std::string_view text, IsCut is_cut) {
  std::string_view longest;
  for (std::size_t start = 0, at = 0; at < text.size();) {
    const bool cut = is_cut(text, at);
    at += text::decode_utf8(text.substr(at)).size;
    if (cut) start = at;
    if (at - start > longest.size()) longest = text.substr(start, at - start);
  }
  return longest;
}

/// U+FFFD stands for any ill-formed bytes.
bool is_replacement(std::string_view text, std::size_t at) {
  return text::decode_utf8(text.substr(at)).value == text::replacement_character;
}

/// A selected object or array is compared without the white space that is stored around these.
bool may_be_punctuation(std::string_view text, std::size_t at) {
  if (text[at] == ':') return at == 0 || text[at - 1] == '"';
  return std::string_view("{}[],").contains(text[at]);
}

void collect_literals(const Predicate& test, std::vector<Literal>& literals) {
  const auto add = [&](std::string_view text, Rarity rarity) {
    text = longest_piece(text, is_replacement);
    if (!text.empty()) literals.emplace_back(std::string(text), rarity, test.subject);
  };
  if (test.comparison.inverted) return;
  add(test.name, Rarity::Name);

  if (test.path) {
    Rarity rarity = Rarity::FirstOfPath;
    for (const std::string& text : test.path->required_literals()) {
      add(text, std::exchange(rarity, Rarity::Name));
    }
    // What a function computes is stored nowhere.
    if (test.path->syntax().query.function) return;
  }
  for (const std::string& text : test.comparison.required_literals) {
    add(test.path ? longest_piece(text, may_be_punctuation) : text, Rarity::Value);
  }
  for (const std::string& stencil : test.comparison.required_stencils) {
    const auto piece = longest_piece(stencil, [&](std::string_view text, std::size_t at) {
      return !fits_stencil(text[at]) || (test.path && may_be_punctuation(text, at));
    });
    if (piece.contains(text::any_digit))
      literals.emplace_back(std::string(piece), Rarity::Value, test.subject);
  }
}

RequiredBytes required_bytes_from(const Literal& literal) {
  const Subject subject = literal.subject;
  return {.search = StoredTextSearch(literal.text),
          .needs_verbatim_key = subject == Subject::Key || subject == Subject::Anywhere,
          .needs_verbatim_value = subject != Subject::Key && subject != Subject::Header};
}

}  // namespace

std::vector<RequiredBytes> required_bytes_of(std::span<const Predicate> tests) {
  std::vector<Literal> literals;
  for (const Predicate& test : tests) collect_literals(test, literals);
  std::ranges::stable_sort(literals, std::greater(), [](const Literal& literal) {
    // A byte or two are found in most records, whatever they stand for.
    return std::tuple(literal.text.size() > 2, literal.rarity, literal.text.size());
  });

  std::vector<RequiredBytes> required;
  for (const Literal& literal : literals) {
    if (required.size() < most_searches_kept) required.push_back(required_bytes_from(literal));
  }
  return required;
}

Result<bool> lacks_required_bytes(std::span<const RequiredBytes> required,
                                  record::RecordView& record) {
  std::vector<Bytes> texts{SLUICE_TRY(record.key().decode())->text.value_or(""),
                           SLUICE_TRY(record.value().decode())->text.value_or("")};
  for (const auto& [name, value] : SLUICE_TRY(record.headers())) {
    texts.insert(texts.end(), {name, value.value_or("")});
  }
  return std::ranges::any_of(required, [&](const RequiredBytes& each) {
    return std::ranges::all_of(texts,
                               [&](Bytes text) { return each.search.find(text) == text.size(); });
  });
}

bool Prefilter::select(std::span<const RequiredBytes> required, const serde::Serdes& serdes) {
  selected_.clear();
  for (const RequiredBytes& each : required) {
    if (each.needs_verbatim_key && !serdes.key->traits().verbatim) continue;
    if (each.needs_verbatim_value && !serdes.value->traits().verbatim) continue;
    if (selected_.size() < most_searches_used) selected_.push_back(&each);
  }
  return !selected_.empty();
}

// A matching record holds every selected text, so the furthest of their first places is still
// before its end. A common one is found at once and costs little, and the rarest sets the pace.
std::size_t Prefilter::next_candidate(Bytes stored) const {
  std::size_t furthest = 0;
  for (const RequiredBytes* each : selected_) {
    if (furthest == stored.size()) break;
    furthest = std::max(furthest, each->search.find(stored));
  }
  return furthest;
}

}  // namespace sluice::filter
