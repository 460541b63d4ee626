#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json/node.h"
#include "engine/filter/filter.h"
#include "engine/index/words.h"

namespace sluice::index {

/// Something that every match of a search has, and that an index can look for.
struct Need {
  /// Whether it rules anything out.
  [[nodiscard]] bool is_useful() const;

  /// Whether an index of `fields` would have it. With none, the index has every field.
  [[nodiscard]] bool is_indexed_by(std::span<const std::string> fields) const;

  /// Where a match has it, as in field.h. Empty if that may be anywhere in the record.
  std::string field;
  /// A match has all the tokens of one of these.
  std::vector<std::vector<WordToken>> choices;
};

/// The useful needs of `filter`: from `=`, from whole words, and from `==` and `in` in a JSONPath.
std::vector<Need> needs_of(const filter::CompiledFilter& filter);

/// What a key has if it equals `document`, in which members that are null, false, zero or empty may
/// be missing.
std::vector<WordToken> tokens_of_document(json::Node document);

}  // namespace sluice::index
