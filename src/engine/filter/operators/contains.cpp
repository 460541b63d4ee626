#include "base/text/folded_search.h"
#include "base/text/utf8.h"
#include "engine/filter/operators/operator.h"

namespace sluice::filter {
namespace {

Result<Comparison> compile_contains(std::string_view operand) {
  const text::FoldedSearch search(operand);
  Comparison comparison{.holds = [search](std::string_view text,
                                          text::RegexBudget&) { return search.found_in(text); },
                        .find = [search](std::string_view text, std::size_t from,
                                         text::RegexBudget&) { return search.find(text, from); }};
  text::append_repaired(comparison.required_literals.emplace_back(), operand);
  return comparison;
}

}  // namespace

extern const Operator contains_operator{.name = "contains", .compile = compile_contains};

}  // namespace sluice::filter
