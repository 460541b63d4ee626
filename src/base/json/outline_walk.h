#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/node.h"
#include "base/json/outline.h"

namespace sluice::json {

/// The memory of `walk_outlines`. Its tokens point into it, and last until the next walk.
struct OutlineWalk {
  /// Bytes are marked this many at a time.
  static constexpr std::size_t block_size = 128;

  /// The document, and zeros after it, so that a vector may be loaded anywhere in it.
  std::vector<char> padded;
  /// A bit for each byte of `padded`.
  std::vector<std::uint8_t> not_plain;
  std::vector<std::uint8_t> not_digits;
  std::vector<Token> tokens;
  std::string unescaped;
};

/// Whether `document` follows steps from `start` to an end, with a valid scalar after each. If so,
/// `walk.tokens` holds what the steps keep.
bool walk_outlines(const OutlineStep* start, std::string_view document, OutlineWalk& walk);

}  // namespace sluice::json
