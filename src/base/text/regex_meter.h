#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/text/regex_shape.h"
#include "base/text/span.h"

namespace sluice::text {

/// Counts the work of a search as the engine reports each item that it is about to try. Work is in
/// units of one byte passed over.
class RegexMeter {
 public:
  /// What trying an item costs, beside the bytes that it passes.
  static constexpr std::uint64_t step_cost = 8;

  /// What the meter knows about the item at one position of the pattern.
  struct Stop {
    /// An item that fails leaves no trace of how far it got. It took fewer repeats than this.
    std::size_t hidden_repeats = 0;
    bool is_reference = false;
    std::optional<std::size_t> starts_run;
    std::optional<std::size_t> ends_run;
  };

  enum class Verdict { Try, Backtrack, OverBudget };

  /// A stop for each position of a pattern of `pattern_size` bytes, and its end.
  static std::vector<Stop> stops_of(const RegexShape& shape, std::size_t pattern_size);

  void start(std::size_t runs, Span text, std::uint64_t allowance);

  /// The engine is at byte `position`. `repeat_size` is the most that one repeat can compare.
  Verdict arrive(const Stop& stop, std::size_t position, std::size_t repeat_size,
                 std::uint64_t overhead);

  [[nodiscard]] std::uint64_t spent() const { return spent_; }

 private:
  /// For each of `RegexShape::runs`, the starts that are known to fail.
  std::vector<Span> tried_;
  std::size_t position_ = 0;
  std::size_t text_end_ = 0;
  std::uint64_t spent_ = 0;
  std::uint64_t allowance_ = 0;
};

}  // namespace sluice::text
