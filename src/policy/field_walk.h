#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "json/node.h"
#include "policy/mask.h"

namespace sluice::policy {

/// Finds the fields of a document that some masks' paths cover. It never looks inside one. For one
/// thread.
class FieldWalk {
 public:
  struct Rule {
    const FieldPath* path;
    const Mask* mask;
    Counter counter;
  };

  /// A member or an element, on the way down from the root.
  struct Place {
    json::Node node;
    /// Negative for a member.
    std::int64_t index;
  };

  /// `masks` have to outlive it.
  FieldWalk(std::span<const MaskPtr> masks, serde::Side side) {
    std::size_t first = 0;
    for (const MaskPtr& mask : masks) {
      std::size_t place = side == serde::Side::Key ? 0 : mask->key.paths.size();
      for (const FieldPath& path : mask->part(side).paths) {
        rules_.push_back({&path, mask.get(), Counter(*mask, first, place++)});
      }
      first += mask->counts.size();
    }
  }

  [[nodiscard]] bool empty() const { return rules_.empty(); }
  [[nodiscard]] std::span<const Rule> rules() const { return rules_; }

  /// What is done to a field that all of `rules` cover. It adds them to `hits`.
  static const Treatment& treat(std::span<const Rule* const> rules, HitSet& hits) {
    const Treatment* treatment = &rules.front()->mask->treatment;
    for (const Rule* rule : rules.subspan(1)) treatment = &rule->mask->treatment.with(treatment);
    for (const Rule* rule : rules) rule->counter.note(*treatment, hits);
    return *treatment;
  }

  /// The same, as the string that stands for `field`, which may be in `spare`. Nothing removes it.
  static std::optional<std::string_view> stand_in(json::Node field,
                                                  std::span<const Rule* const> rules, HitSet& hits,
                                                  std::string& spare) {
    const Treatment& treatment = treat(rules, hits);
    if (treatment.kind == Treatment::Kind::Remove) return std::nullopt;
    // Only a string or a number has a text that is worth a hash, or has an end.
    const bool has_text = field.kind() == json::Kind::String || field.kind() == json::Kind::Number;
    if (treatment.kind == Treatment::Kind::Redact || !has_text) return redacted;
    spare = treatment.apply(field.text());
    return spare;
  }

  /// Calls `found(trail, rules)` in the order of the text, with the way to each covered field, and
  /// the rules that cover it. `root` is a container.
  void run(json::Node root, const auto& found) {
    if (progress_.empty()) progress_.assign(rules_.size(), FieldPath::at_root);
    descend(root, 0, found);
  }

 private:
  void descend(json::Node node, std::size_t level, const auto& found) {
    const bool is_object = node.kind() == json::Kind::Object;
    const std::size_t count = rules_.size();
    const std::size_t inner = level + count;
    if (progress_.size() < inner + count) progress_.resize(inner + count);
    FieldPath::Sizes names = 0;
    for (std::size_t i = 0; i < count; ++i) names |= rules_[i].path->names_at(progress_[level + i]);

    std::int64_t index = -1;
    for (const json::Node child : node.children()) {
      if (!is_object) {
        ++index;
      } else if ((names & FieldPath::size_of(child.name().text())) == 0) {
        continue;
      }
      covering_.clear();
      bool leads_on = false;
      for (std::size_t i = 0; i < count; ++i) {
        const FieldPath& path = *rules_[i].path;
        const FieldPath::Progress at =
            is_object ? path.into_member(progress_[level + i], child.name().text())
                      : path.into_element(progress_[level + i], index);
        progress_[inner + i] = at;
        leads_on = leads_on || at != 0;
        if (path.covers(at)) covering_.push_back(&rules_[i]);
      }
      if (covering_.empty() && !(leads_on && child.is_container())) continue;
      trail_.push_back({child, index});
      if (covering_.empty()) {
        descend(child, inner, found);
      } else {
        found(std::span<const Place>(trail_), std::span<const Rule* const>(covering_));
      }
      trail_.pop_back();
    }
  }

  std::vector<Rule> rules_;
  /// A row for each level of the walk, with a place for each rule.
  std::vector<FieldPath::Progress> progress_;
  std::vector<Place> trail_;
  std::vector<const Rule*> covering_;
};

}  // namespace sluice::policy
