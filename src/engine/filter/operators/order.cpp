#include <compare>

#include "base/json/number.h"
#include "engine/filter/operators/operator.h"

namespace sluice::filter {
namespace {

/// Text that spells no number is in no order, and fails.
template <bool (*InOrder)(std::partial_ordering)>
Result<Comparison> compile_order(std::string_view operand) {
  if (!json::spells_number(operand)) {
    return fail(Fault::Invalid,
                "this operator needs a number to compare against; to order text or dates, use a "
                "JSONPath, as in $[?(@.at > '2025-10-09')]");
  }
  const auto in_order = [bound = std::string(operand)](std::string_view number,
                                                       text::RegexBudget&) {
    return InOrder(json::compare_numbers(number, bound));
  };
  const auto holds = [in_order](std::string_view text, text::RegexBudget& budget) {
    return json::spells_number(text) && in_order(text, budget);
  };
  return Comparison{.holds = holds, .holds_for_number = in_order, .trims = true};
}

}  // namespace

extern const Operator greater_operator{.name = ">", .compile = compile_order<std::is_gt>};
extern const Operator at_least_operator{.name = ">=", .compile = compile_order<std::is_gteq>};
extern const Operator less_operator{.name = "<", .compile = compile_order<std::is_lt>};
extern const Operator at_most_operator{.name = "<=", .compile = compile_order<std::is_lteq>};

}  // namespace sluice::filter
