#include "app/config/near_fields.h"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>
#include <variant>

#include "base/core/ascii.h"
#include "base/core/spelling.h"
#include "base/json/path/syntax.h"
#include "base/json/write.h"
#include "engine/mask/spelling.h"

namespace sluice::config {
namespace {

using Likeness = NearField::Likeness;
using Words = std::vector<std::string>;

/// Among shorter names, one letter makes another word: `pin` and `pan`, `date` and `data`.
constexpr std::size_t shortest_misspelt = 5;
constexpr std::size_t shortest_alike = 3;
/// The shortest name that is looked for at the ends of longer ones, as `email` in `customer_email`.
constexpr std::size_t shortest_part = 5;
constexpr std::size_t longest_shown_name = 64;
constexpr std::size_t most_places = 20'000;

bool are_close(const std::string& wanted, const std::string& found) {
  return wanted.size() >= shortest_alike && found.size() <= wanted.size() + 2 &&
         near_name(wanted, {&found, 1}).has_value();
}

/// Whether `all` has each of `some` in order, allowing for typos.
bool runs_through(std::span<const std::string> some, std::span<const std::string> all) {
  for (const std::string& word : all) {
    if (!some.empty() && (some.front() == word || are_close(some.front(), word))) {
      some = some.subspan(1);
    }
  }
  return some.empty();
}

bool is_identifier(std::string_view name) {
  const auto can_start = [](char c) { return is_letter(c) || c == '_'; };
  return !name.empty() && name.size() <= longest_shown_name && can_start(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return can_start(c) || is_digit(c); });
}

/// The member names in a mask's path, folded, for comparing with a field and its parents.
class PathNames {
 public:
  explicit PathNames(const mask::FieldPath& path) {
    const auto parsed = json::Path::compile(path.text());
    if (!parsed) return;
    for (const auto& segment : parsed->syntax().query.segments) {
      const auto* const name = std::get_if<json::path::Name>(&segment.selectors.front());
      if (name != nullptr) parents_.push_back(mask::fold_name(name->text));
      skips_ = skips_ || segment.descendant ||
               std::holds_alternative<json::path::Wildcard>(segment.selectors.front());
    }
    if (parents_.empty()) return;
    last_ = parents_.back();
    parents_.pop_back();
  }

  [[nodiscard]] bool resembles(const std::string& word) const {
    return !last_.empty() && (word == last_ || are_close(last_, word) || is_part_of(word));
  }

  /// How many of the path's parents are matched, after `passed` of them and then `word`.
  [[nodiscard]] std::size_t pass(std::size_t passed, const std::string& word) const {
    if (passed == parents_.size()) return passed;
    return runs_through({&parents_[passed], 1}, {&word, 1}) ? passed + 1 : passed;
  }

  /// How like the path a field is. `resembles(word)` has to be true.
  [[nodiscard]] std::optional<Likeness> likeness(const Words& parents,
                                                 const std::string& word) const {
    const bool is_below = runs_through(parents_, parents);
    const bool is_related = is_below || runs_through(parents, parents_);
    if (word == last_) return is_related ? Likeness::Moved : Likeness::Namesake;
    if (!is_related) return std::nullopt;
    if (!are_close(last_, word)) return Likeness::Faint;
    const bool is_in_place = is_below && (skips_ || parents.size() == parents_.size());
    const bool is_slip =
        last_.size() >= shortest_misspelt || std::ranges::is_permutation(last_, word);
    return is_in_place && is_slip ? Likeness::Misspelt : Likeness::Faint;
  }

 private:
  [[nodiscard]] bool is_part_of(const std::string& word) const {
    return last_.size() >= shortest_part && (word.starts_with(last_) || word.ends_with(last_));
  }

  Words parents_;
  std::string last_;
  /// The path has a step that takes any name: `*` or `..`.
  bool skips_ = false;
};

/// Walks a shape breadth first for near fields, and tracks each mask path to know which are hidden.
class FieldSearch {
 public:
  FieldSearch(const mask::FieldPath& path, const schema::Shape& shape,
              std::span<const mask::FieldPath* const> hiding)
      : names_(path), shape_(shape), hiding_(hiding) {}

  std::vector<NearField> run() && {
    if (shape_.roots.empty()) return {};
    enter({.node = shape_.roots.front(),
           .progress = Progresses(hiding_.size(), mask::FieldPath::at_root)});
    for (std::size_t i = 0; i < places_.size(); ++i) leave(places_[i]);
    return std::move(found_);
  }

 private:
  using Progresses = std::vector<mask::FieldPath::Progress>;

  struct Place {
    schema::Shape::Id node = 0;
    Progresses progress;
    /// The enclosing object. Arrays in between do not count.
    const Place* parent = nullptr;
    /// Empty for a map's entry.
    std::string_view name;
    /// How many of the path's parents are matched on the way here. A type that several fields share
    /// is entered again for a different count.
    std::size_t passed = 0;
  };

  void enter(Place place) {
    if (places_.size() < most_places &&
        seen_.emplace(place.node, place.progress, place.passed).second) {
      places_.push_back(std::move(place));
    }
  }

  [[nodiscard]] Progresses into_member(const Place& from, std::string_view name) const {
    Progresses next;
    for (std::size_t i = 0; i < hiding_.size(); ++i) {
      next.push_back(hiding_[i]->into_member(from.progress[i], name));
    }
    return next;
  }

  void leave(const Place& place) {
    const schema::Shape::Node& node = shape_.nodes[place.node];
    for (const schema::Shape::Id inner : node.inner) {
      Place next = place;
      next.node = inner;
      for (std::size_t i = 0; node.kind == schema::Shape::Kind::Array && i < hiding_.size(); ++i) {
        next.progress[i] = hiding_[i]->into_element(place.progress[i], std::nullopt);
      }
      enter(std::move(next));
    }
    for (const schema::Shape::Member& member : node.members) {
      const std::string word = mask::fold_name(member.name);
      Place next{member.value, into_member(place, member.name), &place, member.name,
                 names_.pass(place.passed, word)};
      if (names_.resembles(word)) weigh(next, word);
      enter(std::move(next));
    }
    for (const schema::Shape::Id entry : node.entries) {
      enter({entry, into_member(place, mask::FieldPath::other_name), &place, {}, place.passed});
    }
  }

  void weigh(const Place& field, const std::string& word) {
    std::string path;
    if (is_identifier(field.name)) {
      path = formatted(".{}", field.name);
    } else {
      json::append_string(path, field.name);
      path = formatted("[{}]", path);
    }
    Words parents;
    for (const Place* at = field.parent; at->parent != nullptr; at = at->parent) {
      parents.insert(parents.begin(), mask::fold_name(at->name));
      path.insert(0, formatted(".{}", is_identifier(at->name) ? at->name : "*"));
    }
    const auto likeness = names_.likeness(parents, word);
    if (!likeness) return;
    bool hidden = false;
    for (std::size_t i = 0; i < hiding_.size(); ++i) {
      hidden = hidden || hiding_[i]->covers(field.progress[i]);
    }
    found_.push_back({"$" + path, *likeness, hidden});
  }

  PathNames names_;
  const schema::Shape& shape_;
  std::span<const mask::FieldPath* const> hiding_;
  std::deque<Place> places_;
  std::set<std::tuple<schema::Shape::Id, Progresses, std::size_t>> seen_;
  std::vector<NearField> found_;
};

}  // namespace

std::vector<NearField> near_fields(const mask::FieldPath& path, const schema::Shape& shape,
                                   std::span<const mask::FieldPath* const> hiding) {
  return FieldSearch(path, shape, hiding).run();
}

}  // namespace sluice::config
