#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/result.h"

namespace sluice {

/// A value in a YAML file, with aliases and merge keys (`<<`) already resolved. Errors start with
/// the file and line, and never repeat a value, which may be a secret.
struct Setting {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  /// The key that it stands under. An item has its list's.
  std::string key;
  /// Where it is written, such as "sluice.yaml, line 7".
  std::string origin;
  std::string scalar;
  /// A list's items, or a map's values, whose keys differ.
  std::vector<Setting> children;

  /// An error that reads "`origin`: `key` `complaint`".
  [[nodiscard]] std::unexpected<Error> refuse(std::string_view complaint) const;

  /// Checks that this is a map or is left empty.
  [[nodiscard]] Result<> expect_map() const;
  /// Checks that this is a map, or is left empty, and has no keys other than `known`.
  [[nodiscard]] Result<> expect_keys(const std::vector<std::string>& known) const;

  /// The value under `name` in a map, or null.
  [[nodiscard]] const Setting* find(std::string_view name) const;
  /// The value under `name` in a map. It is an error if there is none.
  [[nodiscard]] Result<const Setting*> need(std::string_view name) const;

  /// The items of a list that is not empty, or else this one value.
  [[nodiscard]] Result<std::span<const Setting>> items() const;
};

}  // namespace sluice
