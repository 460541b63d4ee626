#include "formats/serde/schema_text.h"

#include <algorithm>

#include "base/text/fold.h"

namespace sluice::serde {

SchemaText::SchemaText(const schema::Vocabulary& vocabulary)
    : words_{U"true", U"false", U"null", U"nan", U"-infinity"}, alphabets_{U"0123456789+-.e"} {
  for (const std::string& word : vocabulary.words) words_.push_back(text::fold(word));
  for (const std::string& letters : vocabulary.alphabets) alphabets_.push_back(text::fold(letters));
}

bool SchemaText::only_stored(std::string_view piece) const {
  const std::u32string folded = text::fold(piece);
  const auto in_word = [&](const std::u32string& word) { return word.contains(folded); };
  const auto in_alphabet = [&](const std::u32string& letters) {
    return folded.find_first_not_of(letters) == std::u32string::npos;
  };
  return std::ranges::none_of(words_, in_word) && std::ranges::none_of(alphabets_, in_alphabet);
}

}  // namespace sluice::serde
