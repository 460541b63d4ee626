#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/projection.h"

namespace sluice::json {

/// A run of text between two scalars of a valid document, and what comes after it.
struct OutlineStep {
  static constexpr std::size_t head_size = 64;
  /// A text of at most this size, with no gaps, is the quickest to compare.
  static constexpr std::size_t short_size = 32;
  /// As many bits as one load of a word gives, from any bit on.
  static constexpr std::size_t longest_with_gaps = 56;
  static constexpr std::uint8_t most_changes = 16;

  /// What follows the text. A string's opening quote is part of the text.
  enum class Then : std::uint8_t { String, Bare, End };

  /// Something in the text that the projection keeps.
  struct Mark {
    enum class What : std::uint8_t { Object, Array, Close, Name };

    What what;
    std::uint32_t at;
    std::uint32_t size;
  };

  /// The start of the text, and 0xFF for each byte of that but its gaps. Zeros fill both up.
  std::array<std::uint8_t, head_size> head{};
  std::array<std::uint8_t, head_size> head_mask{};
  std::uint32_t size = 0;
  Then then = Then::End;
  bool is_short = false;
  bool keeps_scalar = false;
  bool keeps_any = false;
  /// For the skimmer: the size of the last scalar here, and how many more changes of it leave it
  /// worth guessing.
  mutable std::uint8_t changes_left = most_changes;
  mutable std::uint32_t scalar_size = 0;
  /// The first step to try after the scalar, and the one to try if this one does not fit.
  const OutlineStep* next = nullptr;
  OutlineStep* other = nullptr;
  /// A shortcut's text has gaps, of zeros, for whole scalars. These have a bit for each byte that
  /// has to be a string's plain ASCII, or a digit.
  std::uint64_t plain_gaps = 0;
  std::uint64_t digit_gaps = 0;
  /// The start of a gap for several digits, which may not be a zero. No text starts with one
  /// either.
  std::uint8_t first_digit = 0;
  bool has_shortcut = false;
  std::string text;
  std::vector<Mark> marks;
};

/// The outlines of the documents that a `Skimmer` has met, as an automaton. A state is the place of
/// a scalar: the containers around it, and their members' names. A step was seen to lead from one
/// place to the next in a valid document, so any text that follows steps from the start to an end,
/// with a valid scalar after each, is valid too.
class Outlines {
 public:
  /// Null until something has been learned.
  [[nodiscard]] const OutlineStep* start() const { return start_; }

  /// Adds the steps of `document`, a valid object or array. It passes over one that is too unusual,
  /// and starts afresh when it holds too much.
  void learn(std::string_view document, const Projection& projection);

  /// Joins those steps of `document` whose scalars have kept their size so far, as ids do, into
  /// shortcuts. Each is tried before the first step that it stands for.
  void add_shortcuts(std::string_view document, const Projection& projection);

 private:
  /// The step from `place` that is like `step`, or null.
  OutlineStep* find(const std::string& place, const OutlineStep& step);

  /// The first step from `place`, once `step` is among them. Null if there is no room for it.
  const OutlineStep* add(const std::string& place, OutlineStep step);

  const OutlineStep* start_ = nullptr;
  std::deque<OutlineStep> steps_;
  std::map<std::string, OutlineStep*> places_;
  std::size_t bytes_ = 0;
};

}  // namespace sluice::json
