#pragma once

#include <cstddef>
#include <string_view>

namespace sluice::jsonschema {

/// A value of the `format` keyword.
struct StringFormat {
  std::string_view name;
  bool (*fits)(std::string_view text);
  /// The rules that `fits` does not apply, if there are any.
  std::string_view unchecked = {};
  /// The work for each byte, in a validation's steps.
  std::size_t cost = 1;
};

/// The format called `name`, or null when no draft defines it.
const StringFormat* find_format(std::string_view name);

}  // namespace sluice::jsonschema
