#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/path.h"
#include "sluice/result.h"

namespace sluice::mask {

/// A mask's path, as an automaton that is led down a document. It passes through arrays, so
/// `$.cards.pin` also covers `$.cards[*].pin`. Immutable.
class FieldPath {
 public:
  /// A bit for each number of steps that can have been taken. Zero when nothing below is covered.
  using Progress = std::uint64_t;
  static constexpr Progress at_root = 1;

  /// How a step's name is compared with a member's. Each errs on the side of hiding.
  enum class Spelling {
    /// For a path that hides. Names are compared by `fold_name`, and one member may stand for
    /// several steps, as `customer.email` and `customerEmail` do in a flattened record.
    Any,
    /// For a path that an allow-list shows.
    Exact,
  };

  /// A path takes names, wildcards, indexes from the start, and `..`. A filter, a slice or a
  /// function is refused, as what is hidden must not depend on content.
  static Result<FieldPath> compile(const std::string& text, Spelling spelling = Spelling::Any);

  [[nodiscard]] const std::string& text() const { return text_; }

  /// The progress after one step. With no name or index, the step is into any member or element.
  [[nodiscard]] Progress into_member(Progress from, std::optional<std::string_view> name) const;
  [[nodiscard]] Progress into_element(Progress from, std::optional<std::int64_t> index) const;

  /// A name and an index that no path spells.
  static constexpr std::string_view other_name = "\xff";
  static constexpr std::int64_t other_index = -1;

  /// The progress of a field that the path covers.
  [[nodiscard]] Progress end() const { return Progress{1} << steps_.size(); }
  [[nodiscard]] bool covers(Progress progress) const { return progress >= end(); }

  /// Whether `name` spells the field that the path ends in, wherever that member stands.
  [[nodiscard]] bool ends_in(std::string_view name) const;
  /// Whether `name` spells the last step that has a name, which is `tags` in `$.tags[*]`.
  [[nodiscard]] bool has_last_name(std::string_view name) const;

  /// A quick way to tell that a member takes the same step as `other_name`.
  struct NameTest {
    [[nodiscard]] bool may_be_spelt(std::string_view name) const {
      // Only a letter is sure to be the start of the folded name too.
      const unsigned letter =
          name.empty() ? 26 : (static_cast<unsigned char>(name[0]) | 0x20U) - 'a';
      return letter >= 26 || ((initials >> letter) & 1U) != 0 || (any_depth && name.contains('.'));
    }

    /// A bit for each letter that a spelt name starts with.
    std::uint32_t initials = 0;
    /// The pieces of a name with dots may match whatever its first piece is.
    bool any_depth = false;
  };
  /// Widens `test` by the names that lead on from `from`.
  void add_names(Progress from, NameTest& test) const;

  /// Adds the indexes that the path spells. It treats all other indexes alike.
  void add_indexes(std::vector<std::int64_t>& indexes) const;

 private:
  struct Step {
    bool descendant = false;
    bool wildcard = false;
    /// Folded, unless the spelling is exact.
    std::vector<std::string> names;
    std::vector<std::int64_t> indexes;
  };

  /// Steps into the member `name`, folded if `Step::names` are. With no name, into any member.
  [[nodiscard]] Progress take(Progress from, std::optional<std::string_view> name) const;
  /// Where `name` ends, if it is the names of one or more steps after the first `taken`, joined.
  [[nodiscard]] Progress spelt_from(std::size_t taken, std::string_view name) const;

  std::string text_;
  Spelling spelling_ = Spelling::Any;
  std::vector<Step> steps_;
};

}  // namespace sluice::mask
