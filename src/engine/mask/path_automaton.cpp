#include "engine/mask/path_automaton.h"

#include <algorithm>

namespace sluice::mask {
namespace {

// Names come from the data, so a state remembers only so many.
constexpr std::size_t most_names_kept = 32;
constexpr std::size_t longest_name_kept = 128;

}  // namespace

PathAutomaton::PathAutomaton(std::span<const MaskPtr> masks, serde::Side side) {
  std::size_t first = 0;
  for (const MaskPtr& mask : masks) {
    const Mask::Part& part = mask->part(side);
    std::size_t place = side == serde::Side::Key ? 0 : mask->key.rule_count();
    for (const FieldPath& path : part.paths)
      rules_.push_back({mask.get(), {&path, 1}, false, HitCounter(*mask, first, place++)});
    if (!part.except.empty())
      rules_.push_back({mask.get(), part.except, true, HitCounter(*mask, first, place)});
    first += mask->counts.size();
  }
  std::vector<FieldPath::Progress> progress;
  for (const Rule& rule : rules_) {
    for (const FieldPath& path : rule.paths) {
      path.add_indexes(indexes_);
      progress.push_back(FieldPath::at_root);
    }
  }
  state_of(std::move(progress));
}

PathAutomaton::State& PathAutomaton::step(const State& from, const auto& advance) {
  std::vector<FieldPath::Progress> progress = from.progress_;
  auto at = progress.begin();
  for (const Rule& rule : rules_) {
    for (const FieldPath& path : rule.paths) {
      *at = advance(path, *at);
      ++at;
    }
  }
  return state_of(std::move(progress));
}

PathAutomaton::State& PathAutomaton::into_named(State& from, std::string_view name) {
  for (const auto& [known, to] : from.members_) {
    if (known == name) return *to;
  }
  const auto into = [&](std::string_view member) {
    return &step(from, [&](const FieldPath& path, FieldPath::Progress at) {
      return path.into_member(at, member);
    });
  };
  if (from.other_member_ == nullptr) from.other_member_ = into(FieldPath::other_name);
  if (!from.names_.may_be_spelt(name)) return *from.other_member_;
  State* const to = into(name);
  if (from.members_.size() < most_names_kept && name.size() <= longest_name_kept)
    from.members_.emplace_back(name, to);
  return *to;
}

PathAutomaton::State& PathAutomaton::into_element(State& from, std::int64_t index) {
  const auto spelt = std::ranges::find(indexes_, index);
  State*& to = from.elements_[spelt == indexes_.end() ? 0 : spelt - indexes_.begin()];
  if (to == nullptr) {
    to = &step(from, [&](const FieldPath& path, FieldPath::Progress at) {
      return path.into_element(at, index);
    });
  }
  return *to;
}

PathAutomaton::State& PathAutomaton::state_of(std::vector<FieldPath::Progress> progress) {
  if (const auto known = by_progress_.find(progress); known != by_progress_.end())
    return *known->second;
  State& state = states_.emplace_back();
  state.number_ = static_cast<std::uint32_t>(by_number_.size());
  state.elements_.resize(indexes_.size());
  state.progress_ = std::move(progress);

  auto at = state.progress_.begin();
  for (const Rule& rule : rules_) {
    bool arrived = false;
    bool leads_on = false;
    for (const FieldPath& path : rule.paths) {
      arrived = arrived || path.covers(*at);
      leads_on = leads_on || (*at & ~path.end()) != 0;
      path.add_names(*at++, state.names_);
    }
    if (rule.is_allow_list) {
      if (arrived) continue;
      (leads_on ? state.covering_scalar_ : state.covering_).push_back(&rule);
    } else if (arrived) {
      state.covering_.push_back(&rule);
    }
    if (leads_on) state.leading_.push_back(&rule);
  }
  by_number_.push_back(&state);
  by_progress_.emplace(state.progress_, &state);
  return state;
}

}  // namespace sluice::mask
