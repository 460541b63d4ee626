#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"
#include "base/json/parser.h"
#include "base/json/path.h"
#include "sluice/result.h"

namespace sluice::produce {

/// The field of each JSON value that `--key-field` takes the record's key from. Immutable.
class KeyField {
 public:
  /// The memory that one thread lends to call after call.
  struct Scratch {
    json::Parser parser;
    json::PathScratch path;
    std::string key;
  };

  /// `text` is a JSONPath, which may lack its `$.`, or the name of a member or a column.
  static Result<KeyField> parse(const std::string& text);

  /// The key: a string's text, or anything else as JSON. It lasts until `scratch` is used again.
  Result<std::string_view> key_in(NullableBytes value, Scratch& scratch) const;

 private:
  std::optional<std::string> name_;
  std::optional<json::Path> path_;
};

}  // namespace sluice::produce
