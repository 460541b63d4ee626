#include "engine/mask/field_path.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <variant>

#include "base/core/strings.h"
#include "base/json/path/syntax.h"
#include "engine/mask/spelling.h"

namespace sluice::mask {
namespace {

namespace path = json::path;
using Progress = FieldPath::Progress;

constexpr std::size_t most_steps = 62;

}  // namespace

Result<FieldPath> FieldPath::compile(const std::string& text, Spelling spelling) {
  const json::Path parsed = SLUICE_TRY(json::Path::compile(text));
  const path::Query& query = parsed.syntax().query;
  if (query.segments.empty()) {
    return fail(Fault::Invalid, "{}",
                spelling == Spelling::Any ? "to mask all of it, write true and not $"
                                          : "an exception for $ would leave nothing hidden");
  }
  if (query.segments.size() > most_steps) {
    return fail(Fault::Limit, "a mask's path takes at most {} steps", most_steps);
  }
  FieldPath compiled;
  compiled.text_ = text;
  compiled.spelling_ = spelling;
  bool plain = !query.function;
  for (const path::Segment& segment : query.segments) {
    Step& step = compiled.steps_.emplace_back(Step{.descendant = segment.descendant});
    for (const path::Selector& selector : segment.selectors) {
      const auto* const index = std::get_if<path::Index>(&selector);
      if (const auto* name = std::get_if<path::Name>(&selector)) {
        step.names.push_back(spelling == Spelling::Any ? fold_name(name->text) : name->text);
      } else if (index != nullptr && index->position >= 0) {
        step.indexes.push_back(index->position);
      } else {
        step.wildcard = true;
        plain = plain && std::holds_alternative<path::Wildcard>(selector);
      }
    }
    // Two spellings of one name would each be tried at every step of a joined name.
    std::ranges::sort(step.names);
    step.names.erase(std::ranges::unique(step.names).begin(), step.names.end());
  }
  if (plain) return compiled;
  return fail(Fault::Invalid, "a mask's path takes only names, *, indexes from 0 and ..");
}

Progress FieldPath::spelt_from(std::size_t taken, std::string_view name) const {
  Progress to = 0;
  const bool joins = spelling_ == Spelling::Any && taken + 1 < steps_.size();
  for (const std::string& own : steps_[taken].names) {
    if (name == own) {
      to |= Progress{2} << taken;
    } else if (joins && !own.empty() && name.starts_with(own)) {
      to |= spelt_from(taken + 1, name.substr(own.size()));
    }
  }
  return to;
}

Progress FieldPath::take(Progress from, std::optional<std::string_view> name) const {
  Progress to = from & end();
  for (from &= ~end(); from != 0; from &= from - 1) {
    const auto taken = static_cast<std::size_t>(std::countr_zero(from));
    const Step& step = steps_[taken];
    if (step.descendant) to |= Progress{1} << taken;
    if (step.wildcard || (!name && !step.names.empty())) to |= Progress{2} << taken;
    if (name) to |= spelt_from(taken, *name);
  }
  return to;
}

Progress FieldPath::into_member(Progress from, std::optional<std::string_view> name) const {
  if (!name || spelling_ == Spelling::Exact || from == 0) return take(from, name);
  std::string folded = fold_name(*name);
  const Progress whole = take(from, folded);
  if (!name->contains('.')) return whole;
  for (const auto range : std::views::split(*name, '.')) {
    const std::string_view piece(range);
    const auto index = parse_integer<std::int64_t>(piece);
    fold_name(piece, folded);
    from = take(from, folded) | (index ? into_element(from, index) : 0);
  }
  return whole | from;
}

Progress FieldPath::into_element(Progress from, std::optional<std::int64_t> index) const {
  Progress to = from;
  for (from &= ~end(); from != 0; from &= from - 1) {
    const auto taken = static_cast<std::size_t>(std::countr_zero(from));
    const Step& step = steps_[taken];
    if (step.wildcard ||
        (index ? std::ranges::contains(step.indexes, *index) : !step.indexes.empty())) {
      to |= Progress{2} << taken;
    }
  }
  return to;
}

bool FieldPath::ends_in(std::string_view name) const {
  return !steps_.back().names.empty() && has_last_name(name);
}

bool FieldPath::has_last_name(std::string_view name) const {
  const auto named = std::ranges::find_last_if(steps_, [](auto& s) { return !s.names.empty(); });
  if (named.empty()) return false;
  const std::size_t count = steps_.size() - named.size() + 1;
  for (const std::string_view form : {name, name.substr(name.rfind('.') + 1)}) {
    const std::string folded = fold_name(form);
    for (std::size_t taken = 0; taken < count; ++taken) {
      if (((spelt_from(taken, folded) >> count) & 1U) != 0) return true;
    }
  }
  return false;
}

void FieldPath::add_names(Progress from, NameTest& test) const {
  for (from &= ~end(); from != 0; from &= from - 1) {
    const Step& step = steps_[std::countr_zero(from)];
    test.any_depth = test.any_depth || step.descendant || step.wildcard;
    for (const std::string& name : step.names) {
      const unsigned letter = (static_cast<unsigned char>(name[0]) | 0x20U) - 'a';
      if (letter < 26) test.initials |= 1U << letter;
    }
  }
}

void FieldPath::add_indexes(std::vector<std::int64_t>& indexes) const {
  for (const Step& step : steps_)
    indexes.insert(indexes.end(), step.indexes.begin(), step.indexes.end());
}

}  // namespace sluice::mask
