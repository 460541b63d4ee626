#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "codec/concealer.h"
#include "policy/field_walk.h"

namespace sluice::policy {

/// Leads a codec to the fields that `FieldWalk` would find in its JSON. A step is worked out once
/// for each name or index that the paths spell, and once for all others.
class PathGuide final : public codec::Guide {
 public:
  /// `rules` have to outlive it.
  explicit PathGuide(std::span<const FieldWalk::Rule> rules);

  Next into_member(Place from, std::string_view name) override;
  Next into_element(Place from, std::int64_t index) override;
  [[nodiscard]] bool removes(Place hidden) const override { return spots_[hidden].removes; }
  std::optional<std::string_view> conceal(Place hidden,
                                          std::optional<std::string_view> text) override;

  /// What has been hidden since the last call.
  HitSet take_hits() { return std::exchange(hits_, 0); }

 private:
  /// One for each rule.
  using Progresses = std::vector<FieldPath::Progress>;

  struct Spot {
    Progresses progress;
    std::vector<const FieldWalk::Rule*> covering;
    bool removes = false;
    /// By place in `names_` and then `indexes_`.
    std::vector<std::optional<Next>> steps;
  };

  Next step(Place from, std::size_t way) {
    const std::optional<Next>& known = spots_[from].steps[way];
    return known ? *known : work_out(from, way);
  }
  Next work_out(Place from, std::size_t way);
  Place place_of(const Progresses& progress);

  std::span<const FieldWalk::Rule> rules_;
  /// The first of each stands for all that no path spells.
  std::vector<std::string_view> names_{"\xff"};
  std::vector<std::int64_t> indexes_{-1};
  FieldPath::Sizes sizes_ = 0;
  std::vector<Spot> spots_;
  std::map<Progresses, Place> places_;
  std::string text_;
  HitSet hits_ = 0;
};

}  // namespace sluice::policy
