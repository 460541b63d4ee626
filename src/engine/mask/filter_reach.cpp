#include "engine/mask/filter_reach.h"

#include <algorithm>
#include <variant>
#include <vector>

#include "base/json/path/syntax.h"

namespace sluice::mask {
namespace {

namespace path = json::path;

/// How far a mask's path has matched at one point of a filter's path.
struct Overlap {
  /// The progress if each `*` and `..` of the filter goes where the mask has no name.
  FieldPath::Progress sure = FieldPath::at_root;
  /// The progress if each `*` and `..` goes wherever the mask leads.
  FieldPath::Progress possible = FieldPath::at_root;
};

/// Follows a filter's path and a mask's paths together, to tell whether the filter names a hidden
/// field in any document. With `are_shown`, the mask's paths are an allow-list.
class Reach {
 public:
  Reach(std::span<const FieldPath> paths, bool are_shown) : paths_(paths), are_shown_(are_shown) {}

  [[nodiscard]] bool of(const json::Path& filter) const {
    return of(filter.syntax().query, root());
  }

 private:
  /// One for each of the mask's paths.
  using Overlaps = std::vector<Overlap>;

  [[nodiscard]] Overlaps root() const { return Overlaps(paths_.size()); }

  [[nodiscard]] bool of(const path::Query& query, const Overlaps& current) const {
    Overlaps at = query.absolute ? root() : current;
    for (const path::Segment& segment : query.segments) {
      if (segment.descendant) descend(at);
      Overlaps next(at.size(), {0, 0});
      for (const path::Selector& selector : segment.selectors) {
        Overlaps picked;
        for (std::size_t i = 0; i < at.size(); ++i)
          picked.push_back(pick(paths_[i], selector, at[i]));
        if (is_hidden(picked, std::get_if<path::Name>(&selector), segment.descendant)) return true;
        for (std::size_t i = 0; i < at.size(); ++i) {
          if (!are_shown_) picked[i] = uncovered(paths_[i], picked[i]);
          next[i] = {next[i].sure | picked[i].sure, next[i].possible | picked[i].possible};
        }
        const auto* const filter = std::get_if<path::FilterSelector>(&selector);
        if (filter != nullptr && of(*filter->test, picked)) return true;
      }
      at = std::move(next);
    }
    return false;
  }

  /// `name` is null unless the step to `at` was by a name.
  [[nodiscard]] bool is_hidden(const Overlaps& at, const path::Name* name, bool descended) const {
    if (are_shown_)
      return std::ranges::all_of(at, [](const Overlap& each) { return each.possible == 0; });
    const FieldPath& hidden = paths_.front();
    return (!descended && hidden.covers(at.front().sure)) ||
           (name != nullptr && hidden.covers(at.front().possible) && hidden.ends_in(name->text));
  }

  static Overlap uncovered(const FieldPath& mask, Overlap at) {
    return {at.sure & ~mask.end(), at.possible & ~mask.end()};
  }

  void descend(Overlaps& all) const {
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (FieldPath::Progress before = 0; all[i].possible != before;) {
        before = all[i].possible;
        all[i].possible |= into_any(paths_[i], all[i]).possible;
        if (!are_shown_) all[i] = uncovered(paths_[i], all[i]);
      }
    }
  }

  static Overlap into_any_element(const FieldPath& mask, Overlap at) {
    return {mask.into_element(at.sure, FieldPath::other_index),
            mask.into_element(at.possible, std::nullopt)};
  }

  static Overlap into_any(const FieldPath& mask, Overlap at) {
    const Overlap element = into_any_element(mask, at);
    return {element.sure | mask.into_member(at.sure, FieldPath::other_name),
            element.possible | mask.into_member(at.possible, std::nullopt)};
  }

  static Overlap pick(const FieldPath& mask, const path::Selector& selector, Overlap at) {
    if (const auto* name = std::get_if<path::Name>(&selector))
      return {mask.into_member(at.sure, name->text), mask.into_member(at.possible, name->text)};
    if (const auto* index = std::get_if<path::Index>(&selector);
        index != nullptr && index->position >= 0) {
      return {mask.into_element(at.sure, index->position),
              mask.into_element(at.possible, index->position)};
    }
    // Jayway's filter tests an object itself, and not its members.
    const auto* const filter = std::get_if<path::FilterSelector>(&selector);
    const bool takes_members =
        filter != nullptr ? !filter->jayway : std::holds_alternative<path::Wildcard>(selector);
    return takes_members ? into_any(mask, at) : into_any_element(mask, at);
  }

  [[nodiscard]] bool of(const path::Expression& expression, const Overlaps& at) const {
    const auto& form = expression.form;
    if (const auto* comparison = std::get_if<path::ComparisonTest>(&form)) {
      return of(comparison->left, at) || of(comparison->right, at);
    }
    if (const auto* test = std::get_if<path::PatternTest>(&form)) {
      return of(test->subject, at) || of(test->pattern, at);
    }
    if (const auto* exists = std::get_if<path::Exists>(&form)) return of(exists->query, at);
    if (const auto* negated = std::get_if<path::Not>(&form)) return of(*negated->operand, at);
    const auto* const all = std::get_if<path::And>(&form);
    return std::ranges::any_of(all != nullptr ? all->operands : std::get<path::Or>(form).operands,
                               [&](const path::Expression& each) { return of(each, at); });
  }

  [[nodiscard]] bool of(const path::Operand& operand, const Overlaps& at) const {
    if (const auto* call = std::get_if<path::FunctionCall>(&operand.form))
      return of(*call->argument, at);
    const auto* const query = std::get_if<path::Query>(&operand.form);
    return query != nullptr && of(*query, at);
  }

  std::span<const FieldPath> paths_;
  bool are_shown_;
};

}  // namespace

bool names_field(const json::Path& filter, const FieldPath& hidden) {
  return Reach({&hidden, 1}, /*are_shown=*/false).of(filter);
}

bool names_other_field(const json::Path& filter, std::span<const FieldPath> shown) {
  return Reach(shown, /*are_shown=*/true).of(filter);
}

}  // namespace sluice::mask
