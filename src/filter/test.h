#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "filter/comparison.h"
#include "json/path.h"

namespace sluice::filter {

/// One part of a filter, compiled: the box or a condition.
struct Test {
  enum class Subject {
    Header,    ///< The values of the headers called `name`.
    Key,       ///< The decoded text, or what `path` selects in it.
    Value,     ///< Likewise.
    Anywhere,  ///< The value, the key, and every header's name and value.
    Document,  ///< The value is an object or array in which `path` selects a node, null or not.
  };

  Subject subject = Subject::Value;
  std::string name;
  std::optional<json::Path> path;
  Comparison comparison;
  /// A condition's number in the list, from 1.
  std::optional<std::size_t> number;
};

}  // namespace sluice::filter
