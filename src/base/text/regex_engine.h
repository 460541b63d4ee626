#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/text/folded_search.h"
#include "base/text/regex.h"
#include "base/text/regex_meter.h"
#include "base/text/regex_shape.h"
#include "base/text/span.h"
#include "sluice/result.h"

namespace sluice::text {

/// Runs one pattern under a budget. Immutable.
///
/// PCRE2's match limit starts afresh at each start position and does not see the bytes that a
/// repeat passes over, so the pattern is compiled twice. The plain program runs first, under a
/// limit so low that even its worst case fits the budget; nearly every search ends there. The rest
/// are run again by a program that reports each step to a `RegexMeter`.
class RegexEngine {
 public:
  static Result<RegexEngine> compile(std::string_view pattern, RegexOptions options);

  [[nodiscard]] Result<std::optional<Span>> find(std::string_view text, std::size_t from,
                                                 RegexBudget& budget) const;

  [[nodiscard]] const RegexShape& shape() const { return shape_; }

 private:
  class Code;
  using CodePtr = std::shared_ptr<const Code>;

  RegexEngine(std::string_view pattern, CodePtr plain, CodePtr metered);

  [[nodiscard]] std::uint32_t safe_match_limit(std::size_t text_size,
                                               std::size_t record_size) const;
  [[nodiscard]] int run_metered(std::string_view text, std::size_t from, std::uint64_t allowance,
                                RegexBudget& budget) const;

  CodePtr plain_;
  CodePtr metered_;  ///< Null when the reports make the program too large for PCRE2.
  RegexShape shape_;
  std::vector<RegexMeter::Stop> stops_;
  std::vector<FoldedSearch> literals_;
  /// The most characters that the plain program passes for one count of its match limit.
  std::size_t reach_ = 1;
  std::uint64_t allowance_per_byte_ = 0;
};

}  // namespace sluice::text
