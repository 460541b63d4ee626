#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "base/json/node.h"
#include "sluice/result.h"

namespace sluice::json {

inline constexpr std::size_t max_depth = 1024;

/// Whether `text` starts as an object or an array does. Far cheaper than parsing.
bool starts_like_container(std::string_view text);

/// Parses one document after another in the same memory. For one thread at a time.
class Parser {
 public:
  Parser();
  Parser(Parser&& other) noexcept;
  Parser& operator=(Parser&& other) noexcept;
  ~Parser();

  /// The root, which may be a scalar, or nothing when `text` is not valid JSON in valid UTF-8 from
  /// end to end. Valid JSON nested deeper than `max_depth` fails with `Fault::Limit`.
  ///
  /// `text` needs no padding and may start with a byte-order mark. Numbers may have any size, and
  /// an escaped lone surrogate decodes to U+FFFD. Nodes point into `text` and into the parser, and
  /// end with the next call.
  Result<std::optional<Node>> parse(std::string_view text);

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace sluice::json
