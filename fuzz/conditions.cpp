// A condition of --where, a zero byte and a text to put it to.

#include "base/json/path.h"
#include "base/text/fold.h"
#include "base/text/utf8.h"
#include "engine/filter/condition.h"
#include "fuzz.h"

namespace sluice::fuzz {
namespace {

bool has_stencil(const std::u32string& folded, std::string_view stencil) {
  const auto fits = [](char32_t have, char32_t want) {
    return have == want || (want == text::replacement_character && have >= '0' && have <= '9');
  };
  return stencil.empty() || !std::ranges::search(folded, text::fold(stencil), fits).empty();
}

}  // namespace

void run(Bytes input) {
  const Exact source = take_part(input);
  const auto conditions = filter::parse_conditions(source);
  if (!conditions) return;
  const filter::Condition* const condition = &conditions->back();
  if (condition->selector && condition->scope != filter::Scope::Header) {
    std::ignore = json::Path::compile(*condition->selector);
  }
  const auto comparison = condition->op->compile(condition->operand);
  if (!comparison || !text::is_utf8(input)) return;
  text::RegexBudget budget(input.size());
  const auto holds = comparison->holds(input, budget);
  if (!holds) return;

  const std::u32string folded = text::fold(input);
  if (condition->op->name == "contains" && text::is_utf8(condition->operand)) {
    require(*holds == folded.contains(text::fold(condition->operand)));
  }
  if (comparison->find) {
    if (const auto found = comparison->find(input, 0, budget))
      require(found->has_value() == *holds);
  }
  if (!*holds) return;

  // A search passes over a record that lacks one of these.
  for (const std::string& literal : comparison->required_literals) {
    require(folded.contains(text::fold(literal)), {literal});
  }
  for (const std::string& stencil : comparison->required_stencils) {
    require(has_stencil(folded, stencil), {stencil});
  }
}

}  // namespace sluice::fuzz
