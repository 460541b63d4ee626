#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/path.h"
#include "sluice/result.h"

namespace sluice::policy {

/// A mask's path, as an automaton that is led down a document. It passes through arrays, so
/// `$.cards.pin` also covers `$.cards[*].pin`. Immutable.
class FieldPath {
 public:
  /// A bit for each number of steps that can have been taken. Zero when nothing below is covered.
  using Progress = std::uint64_t;
  static constexpr Progress at_root = 1;

  /// It takes names, wildcards, indexes from the start, and `..`. A filter, a slice or a function
  /// is refused, as what is hidden must not depend on content.
  static Result<FieldPath> compile(const std::string& text);

  [[nodiscard]] const std::string& text() const { return text_; }

  /// With no name or index: into any member, or any element.
  [[nodiscard]] Progress into_member(Progress from, std::optional<std::string_view> name) const;
  [[nodiscard]] Progress into_element(Progress from, std::optional<std::int64_t> index) const;

  /// A bit for each size of a name, with the last for all long ones.
  using Sizes = std::uint64_t;
  static Sizes size_of(std::string_view name) {
    return Sizes{1} << std::min<std::size_t>(name.size(), 63);
  }
  /// `into_member` gives zero for any name of another size. Nothing is covered at `from`.
  [[nodiscard]] Sizes names_at(Progress from) const {
    Sizes sizes = 0;
    for (; from != 0; from &= from - 1) sizes |= steps_[std::countr_zero(from)].sizes;
    return sizes;
  }

  /// Adds the names and indexes that it spells. It treats all others alike.
  void list_spelt(std::vector<std::string_view>& names, std::vector<std::int64_t>& indexes) const {
    for (const Step& step : steps_) {
      names.insert(names.end(), step.names.begin(), step.names.end());
      indexes.insert(indexes.end(), step.indexes.begin(), step.indexes.end());
    }
  }

  [[nodiscard]] bool covers(Progress progress) const { return (progress >> steps_.size()) != 0; }

  /// Whether a filter's `path` could read a covered field, something inside one, or the content of
  /// something around one. Without `reads_selected`, only the presence of what it selects is read.
  [[nodiscard]] bool is_reached_by(const json::Path& path, bool reads_selected) const;

 private:
  struct Step {
    bool descendant = false;
    bool wildcard = false;
    std::vector<std::string> names;
    std::vector<std::int64_t> indexes;
    Sizes sizes = 0;
  };

  std::string text_;
  std::vector<Step> steps_;
};

}  // namespace sluice::policy
