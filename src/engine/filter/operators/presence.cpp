#include "engine/filter/operators/operator.h"

namespace sluice::filter {
namespace {

template <bool Present>
Result<Comparison> compile_presence(std::string_view /*operand*/) {
  return Comparison{.holds = [](std::string_view, text::RegexBudget&) { return true; },
                    .inverted = !Present,
                    .tests_presence = true};
}

}  // namespace

extern const Operator exists_operator{
    .name = "exists", .takes_operand = false, .compile = compile_presence<true>};
extern const Operator missing_operator{
    .name = "missing", .takes_operand = false, .compile = compile_presence<false>};

}  // namespace sluice::filter
