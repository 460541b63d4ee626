#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/node.h"
#include "base/json/parser.h"
#include "engine/mask/path_automaton.h"
#include "engine/mask/splicer.h"

namespace sluice::mask {

/// Finds the fields of a JSON document that some masks hide, and works out what stands for each. A
/// path goes on into a string that holds JSON, even in Base64. For one thread.
class FieldWalk {
 public:
  using Rule = PathAutomaton::Rule;
  using Rules = PathAutomaton::Rules;
  using State = PathAutomaton::State;

  /// A member or an element, on the way down from the root.
  struct Place {
    json::Node node;
    /// Negative for a member.
    std::int64_t index;
  };
  using Trail = std::span<const Place>;

  /// What becomes of one value. Its views last until the walk goes on.
  struct Change {
    /// The rules that call for the change. Not empty.
    Rules rules;
    /// The string that takes the value's place. With none, the value is removed.
    std::optional<std::string_view> text;
    /// Whether `text` is the value's own, with fields inside it masked.
    bool is_within = false;
  };
  using Found = std::function<void(Trail, const Change&)>;

  /// `masks` have to outlive the walk.
  FieldWalk(std::span<const MaskPtr> masks, serde::Side side) : paths_(masks, side) {}

  PathAutomaton& paths() { return paths_; }

  /// Calls `found` for each value that changes, in the order of the text, and adds to `hits`.
  /// `root` is a container.
  ///
  /// `inexact` says that the document was not decoded exactly. It may then have a Protobuf `Any` of
  /// an unknown type, whose Base64 content is hidden if a path could enter it.
  void run(json::Node root, HitSet& hits, const Found& found, bool inexact = false);

  /// What becomes of a value that `rules` hide, in the state `at`. `text` is that of a string or a
  /// number: only those are worth a hash, or have an end.
  Change hide(const State& at, Rules rules, std::optional<std::string_view> text, HitSet& hits);

  /// What becomes of the fields that are written inside a string, in a state that is neither clear
  /// nor hidden. `is_opaque` is set if there is no telling what it holds, as it is no JSON.
  struct Inside {
    std::optional<Change> change;
    bool is_opaque = false;
  };
  Inside mask_inside(State& at, std::string_view text, HitSet& hits);

  /// What is done to a value that all of `rules` hide.
  static const Treatment& treatment_of(Rules rules);

 private:
  /// The storage for masking the JSON in a string, at one depth of such strings.
  struct Embedded {
    json::Parser parser;
    Splicer splicer;
    std::vector<const Rule*> rules;
    std::string text;
  };
  struct Run;

  void descend(json::Node container, State& at, Run& run);
  std::optional<Change> mask_scalar(json::Node value, State& at, HitSet& hits);
  Inside mask_document(State& at, std::string_view text, HitSet& hits);
  std::optional<Change> hide_mentions(const State& at, std::string_view text, HitSet& hits);
  static Change redact(Rules rules, HitSet& hits);

  PathAutomaton paths_;
  /// Each string's own trail follows that of the document around it.
  std::vector<Place> trail_;
  std::deque<Embedded> embedded_;
  /// How many of `embedded_` are in use.
  std::size_t depth_ = 0;
  std::vector<const Rule*> mentioned_;
  std::string text_;
};

}  // namespace sluice::mask
