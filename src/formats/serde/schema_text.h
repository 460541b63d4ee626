#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/schema/codec.h"

namespace sluice::serde {

/// What a schema's decoded text can hold that its bytes do not. Immutable.
class SchemaText {
 public:
  explicit SchemaText(const schema::Vocabulary& vocabulary);

  /// Whether decoded text can hold `piece`, in any case, only where the bytes hold it too. `piece`
  /// is printable ASCII with none of JSON's punctuation, and cannot start inside an escape.
  [[nodiscard]] bool only_stored(std::string_view piece) const;

 private:
  // Both are folded.
  std::vector<std::u32string> words_;
  std::vector<std::u32string> alphabets_;
};

}  // namespace sluice::serde
