#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/schema/codec.h"

namespace sluice::serde {

/// The text that decoding by a schema adds, such as field names. It tells a filter when a search of
/// the stored bytes can rule a record out. Immutable.
class SchemaText {
 public:
  explicit SchemaText(const schema::Vocabulary& vocabulary);

  /// Whether decoded text can hold `piece`, in any case, only where the bytes hold it too. `piece`
  /// is printable ASCII with none of JSON's punctuation, and cannot start inside an escape.
  [[nodiscard]] bool only_stored(std::string_view piece) const;

 private:
  // Both are case-folded.
  std::vector<std::u32string> words_;
  std::vector<std::u32string> alphabets_;
};

}  // namespace sluice::serde
