#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/json/path.h"
#include "base/text/folded_search.h"
#include "engine/filter/comparison.h"

namespace sluice::filter {

/// A text that lies within one name or value of every decoded document that satisfies a test. Where
/// a schema cannot have supplied it, a record whose bytes lack it needs no more decoding.
struct RequiredLiteral {
  std::string piece;
  text::FoldedSearch search;
};

/// One part of a filter, compiled: the main filter or a condition. Its `CompiledFilter` owns it,
/// and any thread may read it.
struct Predicate {
  /// The part of a record that is tested.
  enum class Subject {
    Header,    ///< The values of the headers called `name`.
    Key,       ///< The decoded key, or what `path` selects in it.
    Value,     ///< The decoded value, or what `path` selects in it.
    Anywhere,  ///< The value, the key, and every header's name and value.
    Document,  ///< The value is an object or array in which `path` selects a node, null or not.
  };

  Subject subject = Subject::Value;
  std::string name;
  std::optional<json::Path> path;
  Comparison comparison;
  /// A condition's number in the list, from 1.
  std::optional<std::size_t> number;
  /// The part of the `FilterSpec` that it came from, as the API names it: "filter" for the main
  /// filter, or "conditions[N]", from 0. Conditions that one text joins with `and` share their N.
  std::string member = "filter";
  /// For records with a schema, best first. `LiteralChooser` picks among them.
  std::vector<RequiredLiteral> literals;
};

}  // namespace sluice::filter
