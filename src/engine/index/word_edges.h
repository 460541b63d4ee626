#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sluice::index {

/// Where the words of a text are. Only the first `…_count` of each list are set.
struct WordEdges {
  /// A text is read this many bytes at a time.
  static constexpr std::size_t block_size = 64;

  [[nodiscard]] std::span<const std::uint32_t> all_edges() const {
    return {edges.data(), edge_count};
  }

  /// The start and the end of each word, in turn.
  std::vector<std::uint32_t> edges;
  /// The place in `edges` of the end of each word that has one of `-./:` on both sides.
  std::vector<std::uint32_t> joined;
  /// A byte of each thing that may be a number with an exponent, or with a zero too many.
  std::vector<std::uint32_t> odd_numbers;
  std::size_t edge_count = 0;
  std::size_t joined_count = 0;
  std::size_t odd_number_count = 0;
};

/// Lowers the ASCII letters of `text` and finds its words. Every byte beyond ASCII counts as a
/// letter. `text` has to end with a block of spaces.
void find_words(std::span<char> text, WordEdges& words);

}  // namespace sluice::index
