#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "engine/index/words.h"

// A membership filter: a Golomb-coded set, which takes 9.6 bits a token and takes 1 in 256 others
// for a member. It is cut into blocks, and a look-up needs only one. So a read of a few kilobytes,
// with a checksum of its own, answers for a whole span.

namespace sluice::index {

struct TokenSet {
  /// Sorts `tokens`, which may repeat, and leaves them changed. Sets with different `salt` make
  /// different mistakes.
  static TokenSet of(std::vector<WordToken>& tokens, std::uint64_t salt);

  std::uint32_t count = 0;
  /// Where each block ends in `blocks`.
  std::vector<std::uint32_t> block_ends;
  std::string blocks;
};

std::size_t block_count(std::uint32_t token_count);

/// Where a set would have a token.
struct TokenPlace {
  /// For a set of `token_count` tokens, which is not 0.
  static TokenPlace of(WordToken token, std::uint32_t token_count, std::uint64_t salt);

  /// `bytes` are those of the set's block number `block`. Eight zeros have to follow them.
  [[nodiscard]] bool is_in(Bytes bytes) const;

  std::size_t block = 0;
  std::uint64_t value = 0;
};

}  // namespace sluice::index
