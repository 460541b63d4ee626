#include "engine/filter/whole_words.h"

#include "base/core/units.h"
#include "base/text/fold.h"
#include "base/text/folded_search.h"
#include "base/text/utf8.h"

namespace sluice::filter {
namespace {

bool starts_in_word(std::string_view text) {
  return !text.empty() && text::is_word_character(text::decode_utf8(text).value);
}

bool ends_in_word(std::string_view text) {
  if (text.empty()) return false;
  std::size_t last = text.size() - 1;
  while (last > 0 && text::is_continuation(text[last])) --last;
  return starts_in_word(text.substr(last));
}

std::optional<text::Span> find_bounded(const text::FoldedSearch& search, std::string_view text,
                                       std::size_t from) {
  for (auto found = search.find(text, from); found; found = search.find(text, found->begin + 1)) {
    if (!starts_in_word(text.substr(found->end)) && !ends_in_word(text.substr(0, found->begin)))
      return found;
  }
  return std::nullopt;
}

}  // namespace

Result<Comparison> compile_whole_words(std::string_view words) {
  if (words.empty()) return fail(Fault::Invalid, "a search for whole words needs a word");
  if (words.size() > max_words_size) {
    return fail(Fault::Limit, "a search for whole words takes at most {} bytes",
                format_count(max_words_size));
  }
  const text::FoldedSearch search(words);
  Comparison comparison;
  comparison.holds = [search](std::string_view text, text::RegexBudget&) {
    return find_bounded(search, text, 0).has_value();
  };
  comparison.find = [search](std::string_view text, std::size_t from, text::RegexBudget&) {
    return find_bounded(search, text, from);
  };
  text::append_repaired(comparison.required_literals.emplace_back(), words);
  comparison.required_words = comparison.required_literals.front();
  return comparison;
}

}  // namespace sluice::filter
