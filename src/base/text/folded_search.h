#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "base/text/probe_scanner.h"
#include "base/text/span.h"

namespace sluice::text {

/// Finds a text in others, ignoring case by Unicode simple folding. A search takes linear time
/// whatever the input, and reads nothing outside its view. Immutable, so threads can share one.
///
/// Vector scanners skip to the places where a match could be, and a Knuth-Morris-Pratt automaton
/// over folded characters, which never steps back, decides.
class FoldedSearch {
 public:
  explicit FoldedSearch(std::string_view needle);

  /// The first match that starts at or after byte `from`. Ill-formed bytes in `text` match nothing.
  [[nodiscard]] std::optional<Span> find(Bytes text, std::size_t from = 0) const;

  [[nodiscard]] bool found_in(Bytes text) const { return find(text).has_value(); }

  /// The most bytes that a match can take.
  [[nodiscard]] std::size_t longest_match() const { return longest_match_; }

 private:
  void choose_scanners();
  [[nodiscard]] std::size_t next_candidate(Bytes text, std::size_t from) const;
  [[nodiscard]] Span match_ending_at(Bytes text, std::size_t end) const;

  std::u32string needle_;  ///< Folded.
  /// For each count of characters matched, the count that still stands after a mismatch.
  std::vector<std::size_t> fallback_;
  /// One of them stops inside every match, at most `lead_in_` bytes from its start.
  std::vector<ProbeScanner> scanners_;
  std::size_t lead_in_ = 0;
  std::size_t longest_match_ = 0;
};

}  // namespace sluice::text
