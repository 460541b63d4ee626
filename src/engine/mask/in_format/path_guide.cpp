#include "engine/mask/in_format/path_guide.h"

namespace sluice::mask {
namespace {

using schema::Guide;

Guide::Next next_for(const FieldWalk::State& state) {
  using enum Guide::Step;
  return {state.is_hidden() ? Hidden : state.is_clear() ? Clear : Inside, state.number()};
}

}  // namespace

Guide::Next PathGuide::into_member(Place from, std::string_view name) {
  return next_for(walk_.paths().into_member(state_at(from), name));
}

Guide::Next PathGuide::into_element(Place from, std::int64_t index) {
  return next_for(walk_.paths().into_element(state_at(from), index));
}

Guide::Scalar PathGuide::into_scalar(Place from, std::optional<std::string_view> text) {
  FieldWalk::State& at = state_at(from);
  if (text) {
    const FieldWalk::Inside inside = walk_.mask_inside(at, *text, hits_);
    if (inside.change) return {.text = inside.change->text};
    if (!inside.is_opaque) return {};
  }
  return {.is_hidden = !at.covering_scalar().empty()};
}

FieldWalk::Rules PathGuide::rules_at(Place hidden) const {
  const FieldWalk::State& at = state_at(hidden);
  return at.is_hidden() ? at.covering() : at.covering_scalar();
}

bool PathGuide::removes(Place hidden) const {
  return FieldWalk::treatment_of(rules_at(hidden)).kind == Treatment::Kind::Remove;
}

std::optional<std::string_view> PathGuide::conceal(Place hidden,
                                                   std::optional<std::string_view> text) {
  return walk_.hide(state_at(hidden), rules_at(hidden), text, hits_).text;
}

}  // namespace sluice::mask
