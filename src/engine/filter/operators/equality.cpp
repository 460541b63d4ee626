#include "base/json/number.h"
#include "base/text/fold.h"
#include "base/text/utf8.h"
#include "engine/filter/operators/operator.h"

namespace sluice::filter {
namespace {

/// Texts compare with case ignored, and numbers by their value.
template <bool Equal>
Result<Comparison> compile_equality(std::string_view operand) {
  std::string wanted;
  text::append_repaired(wanted, operand);
  Comparison comparison{.needs_every_reading = !Equal, .literal_is_whole = true};
  comparison.holds = [wanted](std::string_view text, text::RegexBudget&) {
    return text::equal_folded(text, wanted) == Equal;
  };
  if (Equal) comparison.required_value = wanted;
  if (json::spells_number(wanted)) {
    // A number has other spellings, so it gives no required literal.
    comparison.holds_for_number = [wanted](std::string_view number, text::RegexBudget&) {
      return std::is_eq(json::compare_numbers(number, wanted)) == Equal;
    };
  } else if (Equal) {
    comparison.required_literals = {wanted};
  }
  return comparison;
}

}  // namespace

extern const Operator equal_operator{.name = "=", .alias = "==", .compile = compile_equality<true>};
extern const Operator not_equal_operator{.name = "!=", .compile = compile_equality<false>};

}  // namespace sluice::filter
