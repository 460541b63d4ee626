#include "policy/path_guide.h"

#include <algorithm>

#include "text/utf8.h"

namespace sluice::policy {
namespace {

/// Zero when it is not there.
template <typename T>
std::size_t position(const std::vector<T>& all, T wanted) {
  const auto found = std::ranges::find(all, wanted);
  return found == all.end() ? 0 : static_cast<std::size_t>(found - all.begin());
}

}  // namespace

PathGuide::PathGuide(std::span<const FieldWalk::Rule> rules) : rules_(rules) {
  for (const FieldWalk::Rule& rule : rules) rule.path->list_spelt(names_, indexes_);
  for (const std::string_view name : names_) sizes_ |= FieldPath::size_of(name);
  place_of(Progresses(rules.size(), FieldPath::at_root));
}

PathGuide::Next PathGuide::into_member(Place from, std::string_view name) {
  return step(from, (sizes_ & FieldPath::size_of(name)) != 0 ? position(names_, name) : 0);
}

PathGuide::Next PathGuide::into_element(Place from, std::int64_t index) {
  return step(from, names_.size() + position(indexes_, index));
}

PathGuide::Next PathGuide::work_out(Place from, std::size_t way) {
  Progresses progress = spots_[from].progress;
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const FieldPath& path = *rules_[i].path;
    progress[i] = way < names_.size()
                      ? path.into_member(progress[i], names_[way])
                      : path.into_element(progress[i], indexes_[way - names_.size()]);
  }
  Next next{.place = place_of(progress)};
  if (!spots_[next.place].covering.empty()) {
    next.step = Step::Hidden;
  } else if (std::ranges::any_of(progress, [](FieldPath::Progress at) { return at != 0; })) {
    next.step = Step::Inside;
  }
  spots_[from].steps[way] = next;
  return next;
}

PathGuide::Place PathGuide::place_of(const Progresses& progress) {
  const auto [entry, is_new] = places_.try_emplace(progress, static_cast<Place>(spots_.size()));
  if (!is_new) return entry->second;
  Spot& spot = spots_.emplace_back(progress);
  spot.steps.resize(names_.size() + indexes_.size());
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    if (!rules_[i].path->covers(progress[i])) continue;
    spot.covering.push_back(&rules_[i]);
    spot.removes = spot.removes || rules_[i].mask->treatment.kind == Treatment::Kind::Remove;
  }
  return entry->second;
}

std::optional<std::string_view> PathGuide::conceal(Place hidden,
                                                   std::optional<std::string_view> text) {
  const Treatment& treatment = FieldWalk::treat(spots_[hidden].covering, hits_);
  if (treatment.kind == Treatment::Kind::Remove) return std::nullopt;
  if (treatment.kind == Treatment::Kind::Redact || !text) return redacted;
  text_ = treatment.apply(text::as_utf8(*text, text_));
  return text_;
}

}  // namespace sluice::policy
