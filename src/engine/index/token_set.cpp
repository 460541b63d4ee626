#include "engine/index/token_set.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace sluice::index {
namespace {

// The tokens are spread over 256 times as many values. The gap from one value to the next is
// written as a 0 bit for each 256, a 1 bit, and eight bits for the rest, lowest bit first.
constexpr unsigned rest_bits = 8;
constexpr std::uint64_t values_per_token = 1U << rest_bits;
constexpr std::uint64_t tokens_per_block = 1024;
constexpr std::uint64_t values_per_block = tokens_per_block * values_per_token;
/// As many 0 bits as fit a 64-bit word beside the rest of a gap and a started byte.
constexpr unsigned longest_run = 40;

/// Different tokens stay different.
WordToken salted(WordToken token, std::uint64_t salt) {
  token = (token ^ static_cast<WordToken>(salt * 0x9E3779B97F4A7C15 >> 32U)) * 0x85EBCA6B;
  return (token ^ token >> 15U) * 0xC2B2AE35;
}

std::uint64_t value_of(WordToken salted_token, std::uint32_t token_count) {
  return std::uint64_t{salted_token} * token_count >> (32 - rest_bits);
}

/// It may write eight bytes past the last one that it has begun.
class BitWriter {
 public:
  explicit BitWriter(char* start) : at_(start) {}

  void put(std::uint64_t bits, unsigned count) {
    waiting_ |= bits << filled_;
    filled_ += count;
    std::memcpy(at_, &waiting_, sizeof waiting_);
    at_ += filled_ / 8;
    waiting_ >>= filled_ & ~7U;
    filled_ &= 7U;
  }

  /// Fills the last byte with zeros, and gives the end.
  const char* align() {
    put(0, (8 - filled_) % 8);
    return at_;
  }

 private:
  char* at_;
  std::uint64_t waiting_ = 0;
  unsigned filled_ = 0;
};

}  // namespace

std::size_t block_count(std::uint32_t token_count) {
  return (token_count + tokens_per_block - 1) / tokens_per_block;
}

TokenSet TokenSet::of(std::vector<WordToken>& tokens, std::uint64_t salt) {
  for (WordToken& token : tokens) token = salted(token, salt);
  hwy::VQSort(tokens.data(), tokens.size(), hwy::SortAscending());
  // Repeats come at random, and `std::unique` would branch on each.
  std::size_t distinct = tokens.empty() ? 0 : 1;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const bool is_new = tokens[at] != tokens[at - 1];
    tokens[distinct] = tokens[at];
    distinct += is_new ? 1 : 0;
  }
  tokens.resize(distinct);

  TokenSet set{.count = static_cast<std::uint32_t>(distinct)};
  const std::size_t blocks = block_count(set.count);
  set.blocks.resize(distinct * (rest_bits + 2) / 8 + blocks + 2 * sizeof(std::uint64_t));
  BitWriter writer(set.blocks.data());
  auto token = tokens.begin();
  for (std::uint64_t block = 0; block < blocks; ++block) {
    for (std::uint64_t last = block * values_per_block; token != tokens.end(); ++token) {
      const std::uint64_t value = value_of(*token, set.count);
      if (value >= (block + 1) * values_per_block) break;
      const std::uint64_t gap = value - std::exchange(last, value);
      auto zeros = static_cast<unsigned>(gap / values_per_token);
      for (; zeros > longest_run; zeros -= longest_run) writer.put(0, longest_run);
      writer.put((gap % values_per_token * 2 + 1) << zeros, zeros + 1 + rest_bits);
    }
    set.block_ends.push_back(static_cast<std::uint32_t>(writer.align() - set.blocks.data()));
  }
  set.blocks.resize(blocks == 0 ? 0 : set.block_ends.back());
  return set;
}

TokenPlace TokenPlace::of(WordToken token, std::uint32_t token_count, std::uint64_t salt) {
  const std::uint64_t value = value_of(salted(token, salt), token_count);
  return {value / values_per_block, value % values_per_block};
}

bool TokenPlace::is_in(Bytes bytes) const {
  std::uint64_t reached = 0;
  for (std::size_t bit = 0; bit < 8 * bytes.size();) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[bit / 8], sizeof word);
    word >>= bit % 8;
    const auto zeros = std::min<unsigned>(std::countr_zero(word), longest_run);
    reached += zeros * values_per_token;
    bit += zeros;
    if (zeros == longest_run) [[unlikely]]
      continue;
    reached += (word >> (zeros + 1)) % values_per_token;
    bit += 1 + rest_bits;
    if (reached >= value) return reached == value;
  }
  return false;
}

}  // namespace sluice::index
