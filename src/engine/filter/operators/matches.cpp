#include "base/text/regex.h"
#include "engine/filter/operators/operator.h"

namespace sluice::filter {
namespace {

Result<Comparison> compile_matches(std::string_view operand) {
  const text::Regex regex = SLUICE_TRY(text::Regex::compile(operand));
  return Comparison{
      .holds = [regex](std::string_view text,
                       text::RegexBudget& budget) { return regex.matches(text, budget); },
      .find = std::bind_front(&text::Regex::find, regex),
      .slow = true,
      .required_literals = regex.required_literals(),
      .required_stencils = regex.required_stencils()};
}

}  // namespace

extern const Operator matches_operator{.name = "matches", .compile = compile_matches};

}  // namespace sluice::filter
