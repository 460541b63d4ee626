#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/mask/mask.h"

namespace sluice::mask {

/// All the paths that some masks have for keys, or for values, as one automaton. A walk of a
/// document, in any format, asks it for the state of each member and element. States are made as
/// they are first reached, and last as long as the automaton. For one thread.
class PathAutomaton {
 public:
  /// One path that hides a field, or all the paths of one allow-list.
  struct Rule {
    const Mask* mask;
    std::span<const FieldPath> paths;
    bool is_allow_list;
    HitCounter counter;
  };
  using Rules = std::span<const Rule* const>;

  class State {
   public:
    [[nodiscard]] bool is_hidden() const { return !covering_.empty(); }
    /// Whether nothing at or below the value is hidden.
    [[nodiscard]] bool is_clear() const { return covering_.empty() && leading_.empty(); }

    /// The rules that hide the value here.
    [[nodiscard]] Rules covering() const { return covering_; }
    /// The rules that may hide something inside the value.
    [[nodiscard]] Rules leading() const { return leading_; }
    /// The allow-lists among `leading`. They hide a value that has nothing inside.
    [[nodiscard]] Rules covering_scalar() const { return covering_scalar_; }

    /// The state's number, from 0 for the root.
    [[nodiscard]] std::uint32_t number() const { return number_; }

   private:
    friend PathAutomaton;

    std::vector<const Rule*> covering_;
    std::vector<const Rule*> leading_;
    std::vector<const Rule*> covering_scalar_;
    std::uint32_t number_ = 0;
    /// One for each path of each rule.
    std::vector<FieldPath::Progress> progress_;

    // A cache of the steps from this state.
    FieldPath::NameTest names_;
    State* other_member_ = nullptr;
    std::vector<std::pair<std::string, State*>> members_;
    /// One for each of `indexes_`.
    std::vector<State*> elements_;
  };

  /// `masks` have to outlive the automaton.
  PathAutomaton(std::span<const MaskPtr> masks, serde::Side side);
  PathAutomaton(const PathAutomaton&) = delete;
  PathAutomaton& operator=(const PathAutomaton&) = delete;

  State& root() { return states_.front(); }
  State& numbered(std::uint32_t number) { return *by_number_[number]; }

  State& into_member(State& from, std::string_view name) {
    if (from.other_member_ != nullptr && !from.names_.may_be_spelt(name))
      return *from.other_member_;
    return into_named(from, name);
  }
  State& into_element(State& from, std::int64_t index);

 private:
  State& into_named(State& from, std::string_view name);
  State& step(const State& from, const auto& advance);
  State& state_of(std::vector<FieldPath::Progress> progress);

  std::vector<Rule> rules_;
  /// The array indexes that the paths spell. The first stands for all others.
  std::vector<std::int64_t> indexes_{FieldPath::other_index};
  std::deque<State> states_;
  std::vector<State*> by_number_;
  std::map<std::vector<FieldPath::Progress>, State*> by_progress_;
};

}  // namespace sluice::mask
