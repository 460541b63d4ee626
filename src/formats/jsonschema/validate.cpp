#include "formats/jsonschema/validate.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>

#include "base/json/number.h"
#include "base/text/utf8.h"
#include "formats/jsonschema/failure.h"

namespace sluice::jsonschema {
namespace {

using json::Kind;
using json::Node;
using Reason = Failure::Reason;

/// How many schemas deep a validation may go. Under the sanitizers a level takes up to 6.5 KiB of
/// an 8 MiB stack.
constexpr std::size_t most_depth = 800;

// A step is about one schema applied to one value.
constexpr std::int64_t fixed_steps = 4'000'000;
constexpr std::int64_t steps_per_byte = 200;
constexpr std::size_t bytes_per_step = 16;

/// The least size that the patterns' budget is reckoned for. With less, each search could take a
/// large share of the budget unmetered.
constexpr std::size_t least_regex_record = 4096;

const ObjectRules::Member* find_rule(const ObjectRules& rules, std::string_view name) {
  const auto found = std::ranges::lower_bound(
      rules.members, name,
      [](std::string_view left, std::string_view right) {
        return ObjectRules::is_before(left, right);
      },
      &ObjectRules::Member::name);
  return found != rules.members.end() && found->name == name ? &*found : nullptr;
}

/// One pass over one value. Each function says whether the value fits, and leaves the reason in
/// `failure_` when it does not. Once stopped, its answers mean nothing.
class Validation {
 public:
  /// With `careful`, it also works out which branch of a failed choice came closest.
  Validation(Node root, bool careful)
      : careful_(careful),
        steps_left_(fixed_steps + (steps_per_byte * std::ssize(root.text()))),
        regex_budget_(std::max(root.text().size(), least_regex_record)),
        failure_{root, Reason::Type} {}

  std::optional<Failure> run(const Subschema& schema, Node root) {
    const bool fitted = fits(schema, root);
    return stop_ || fitted ? stop_ : failure_;
  }

 private:
  /// Where the flags for a container's children start in `evaluated_`, if anything will ask which
  /// of them a schema has looked at.
  using Marks = std::size_t;
  static constexpr Marks unmarked = -1;

  bool refuse(Node at, Reason reason, std::string_view text = {}, std::size_t number = 0,
              const Subschema* schema = nullptr) {
    failure_ = {at, reason, text, number, schema};
    return false;
  }

  [[gnu::cold]] bool stop(Node at, Reason reason, std::string_view text = {}) {
    if (!stop_) stop_ = Failure{at, reason, text, most_depth};
    steps_left_ = 0;
    return false;
  }

  bool spend(Node at, std::size_t steps) {
    steps_left_ -= static_cast<std::int64_t>(steps);
    return steps_left_ > 0 || stop(at, Reason::TooMuchWork);
  }

  void mark(Marks marks, std::size_t child) {
    if (marks != unmarked) evaluated_[marks + child] = true;
  }

  bool fits(const Subschema& schema, Node value, Marks marks = unmarked) {
    if (!spend(value, value.is_container() ? 1 : 1 + (value.text().size() / bytes_per_step))) {
      return false;
    }
    if ((schema.types & type_of(value)) == 0) return refuse(value, Reason::Type, {}, schema.types);
    if (schema.choices && !is_choice(schema, value)) {
      return refuse(value, Reason::Choice, {}, 0, &schema);
    }
    if (schema.string && value.kind() == Kind::String && !fits(*schema.string, value)) return false;
    if (schema.number && value.kind() == Kind::Number && !fits(*schema.number, value)) return false;
    if (!value.is_container() && !schema.combination) return true;

    if (depth_ == most_depth) return stop(value, Reason::TooDeep);
    ++depth_;
    const bool enters = schema.dynamic_anchors != nullptr &&
                        (scopes_.empty() || scopes_.back() != schema.dynamic_anchors);
    if (enters) scopes_.push_back(schema.dynamic_anchors);
    const Subschema* const leftovers =
        value.kind() == Kind::Object ? schema.unevaluated_members : schema.unevaluated_elements;
    const bool fitted = value.is_container() && (leftovers != nullptr || marks != unmarked)
                            ? fits_marking(schema, value, leftovers, marks)
                            : fits_inner(schema, value, unmarked);
    if (enters) scopes_.pop_back();
    --depth_;
    return fitted;
  }

  bool fits_inner(const Subschema& schema, Node value, Marks marks) {
    return (!schema.object || value.kind() != Kind::Object || fits(*schema.object, value, marks)) &&
           (!schema.array || value.kind() != Kind::Array || fits(*schema.array, value, marks)) &&
           (!schema.combination || fits(*schema.combination, value, marks));
  }

  /// A schema gets flags of its own, because it sees none from outside and passes on none if it
  /// fails.
  bool fits_marking(const Subschema& schema, Node value, const Subschema* leftovers, Marks outer) {
    const Marks own = evaluated_.size();
    const std::size_t count = value.children().count();
    evaluated_.resize(own + count);
    bool fitted = spend(value, count) && fits_inner(schema, value, own);
    if (leftovers != nullptr) {
      std::size_t index = own;
      for (const Node child : value.children()) {
        fitted = fitted && (evaluated_[index++] || fits(*leftovers, child));
      }
    }
    for (std::size_t index = 0; fitted && index < count; ++index) {
      if (leftovers != nullptr || evaluated_[own + index]) mark(outer, index);
    }
    evaluated_.resize(own);
    return fitted;
  }

  [[gnu::noinline]] bool is_choice(const Subschema& schema, Node value) {
    return (!value.is_container() || spend(value, value.text().size() / bytes_per_step)) &&
           std::ranges::binary_search(*schema.choices, value, order_.less());
  }

  bool is_within(CountRange range, std::size_t count, Node value, std::string_view unit) {
    if (count < range.least) return refuse(value, Reason::TooFew, unit, range.least);
    return count <= range.most || refuse(value, Reason::TooMany, unit, range.most);
  }

  [[gnu::noinline]] bool fits(const NumberRules& rules, Node value) {
    for (const auto& [number, is_upper, exclusive] : rules.bounds) {
      const auto order = json::compare_numbers(value.text(), number);
      if (order == 0 ? !exclusive : (order < 0) == is_upper) continue;
      if (exclusive) return refuse(value, is_upper ? Reason::Below : Reason::Above, number);
      return refuse(value, is_upper ? Reason::AtMost : Reason::AtLeast, number);
    }
    if (!rules.divisor) return true;
    return spend(value, value.text().size()) &&
           (rules.divisor->divides(value.text()) ||
            refuse(value, Reason::Multiple, rules.divisor->text()));
  }

  [[gnu::noinline]] bool matches(const Pattern& pattern, Node string) {
    if (!spend(string, 1)) return false;
    const Result<bool> found = pattern.regex.matches(string.text(), regex_budget_);
    return found ? *found : stop(string, Reason::SlowPattern, pattern.source);
  }

  [[gnu::noinline]] bool fits(const StringRules& rules, Node value) {
    if (rules.length &&
        !is_within(*rules.length, text::count_code_points(value.text()), value, "character")) {
      return false;
    }
    if (rules.pattern && !matches(*rules.pattern, value)) {
      return refuse(value, Reason::Pattern, rules.pattern->source);
    }
    if (rules.format == nullptr) return true;
    return spend(value, rules.format->cost * (value.text().size() + 1)) &&
           (rules.format->fits(value.text()) || refuse(value, Reason::Format, rules.format->name));
  }

  bool fits(const ArrayRules& rules, Node array, Marks marks) {
    std::size_t count = 0;
    std::size_t contained = 0;
    for (const Node element : array.children()) {
      if (const Subschema* schema = count < rules.first.size() ? rules.first[count] : rules.rest) {
        ++progress_;
        if (!fits(*schema, element)) return false;
        mark(marks, count);
      }
      if (rules.contains != nullptr && fits(*rules.contains, element)) {
        ++contained;
        if (rules.contains_evaluates) mark(marks, count);
      }
      ++count;
    }
    return spend(array, count) && is_within(rules.size, count, array, "element") &&
           (rules.contains == nullptr ||
            is_within(rules.contained, contained, array, "\"contains\" element")) &&
           (!rules.unique || is_unique(array, count));
  }

  [[gnu::noinline]] bool is_unique(Node array, std::size_t count) {
    const std::size_t size = array.token()->extent() + (array.text().size() / bytes_per_step);
    if (!spend(array, size * std::bit_width(count))) return false;
    const auto repeated = order_.find_repeated_element(array);
    return !repeated || refuse(*repeated, Reason::RepeatedElement);
  }

  /// Scalars and required names go before containers. They are what tells the branches of a
  /// recursive schema apart, and going deep first would take exponential time.
  bool fits(const ObjectRules& rules, Node object, Marks marks) {
    std::size_t count = 0;
    std::size_t required = 0;
    bool has_containers = false;
    for (const Node member : object.children()) {
      const ObjectRules::Member* const rule = find_rule(rules, member.name().text());
      if (rule != nullptr && rule->required) ++required;
      has_containers |= member.is_container();
      if (!spend(member, 1)) return false;
      if (!member.is_container() && !member_fits(rules, rule, member, marks, count)) return false;
      ++count;
    }
    if (required < rules.required.size()) return has_all(object, rules.required, object);
    if (!is_within(rules.size, count, object, "member")) return false;
    if (has_containers) {
      std::size_t index = 0;
      for (const Node member : object.children()) {
        if (member.is_container() &&
            !member_fits(rules, find_rule(rules, member.name().text()), member, marks, index)) {
          return false;
        }
        ++index;
      }
    }
    for (const ObjectRules::Dependency& dependency : rules.dependencies) {
      const std::optional<Node> member = search(object, dependency.name);
      if (!member) continue;
      if (!has_all(object, dependency.required, *member)) return false;
      if (dependency.schema != nullptr && !fits(*dependency.schema, object, marks)) return false;
    }
    return true;
  }

  bool member_fits(const ObjectRules& rules, const ObjectRules::Member* rule, Node member,
                   Marks marks, std::size_t index) {
    if (rules.names != nullptr && !fits(*rules.names, member.name())) return false;
    bool known = rule != nullptr && rule->schema != nullptr;
    if (known) ++progress_;
    if (known && !fits(*rule->schema, member)) return false;
    for (const auto& [pattern, schema] : rules.patterns) {
      if (!matches(pattern, member.name())) continue;
      known = true;
      if (!fits(*schema, member)) return false;
    }
    if (known || rules.others != nullptr) mark(marks, index);
    return known || rules.others == nullptr || fits(*rules.others, member);
  }

  std::optional<Node> search(Node object, std::string_view name) {
    if (!spend(object, 1 + (object.children().count() / 4))) return std::nullopt;
    return find_member(object, name);
  }

  /// `asker` is the object itself, or the member that needs the others.
  [[gnu::noinline]] bool has_all(Node object, std::span<const std::string_view> names, Node asker) {
    const Reason reason = asker.token() == object.token() ? Reason::Missing : Reason::MissingBeside;
    return std::ranges::all_of(names, [&](std::string_view name) {
      return search(object, name) || refuse(asker, reason, name);
    });
  }

  bool fits(const Combination& with, Node value, Marks marks) {
    for (const Subschema* schema : with.all) {
      if (!fits(*schema, value, marks)) return false;
    }
    if (with.dynamic_default != nullptr && !fits(dynamic_target(with, value), value, marks)) {
      return false;
    }
    if (with.meta_schema && !is_schema(*with.meta_schema, value, marks)) return false;
    if (!with.any.empty() && count_fitting(with.any, value, marks, 1) == 0) return false;
    if (!with.one.empty()) {
      const std::size_t count = count_fitting(with.one, value, marks, 2);
      if (count != 1) return count > 1 && refuse(value, Reason::SeveralBranches);
    }
    if (with.negated != nullptr && fits(*with.negated, value)) {
      return refuse(value, Reason::Negated);
    }
    if (with.condition == nullptr) return true;
    const Subschema* const next = fits(*with.condition, value, marks) ? with.then : with.otherwise;
    return next == nullptr || fits(*next, value, marks);
  }

  [[gnu::noinline]] const Subschema& dynamic_target(const Combination& with, Node value) {
    for (const DynamicAnchors* anchors : scopes_) {
      if (!spend(value, 1)) break;
      const auto found = anchors->find(with.dynamic_anchor);
      if (found != anchors->end()) return *found->second;
    }
    return *with.dynamic_default;
  }

  [[gnu::noinline]] bool is_schema(Draft draft, Node value, Marks marks) {
    if (!spend(value, value.text().size())) return false;
    if (const auto flaw = find_flaw(value, draft)) {
      return refuse(flaw->at, Reason::Malformed, flaw->required);
    }
    std::size_t index = 0;
    for (const Node member : value.children()) {
      if (find_keyword(member.name().text(), {.draft = draft}) != nullptr) mark(marks, index);
      ++index;
    }
    return true;
  }

  /// How near a branch came: whether it takes the value's type, whether no member that it fixes
  /// says otherwise, and how many members and elements it knew.
  using Closeness = std::tuple<bool, bool, std::size_t>;

  struct Miss {
    Closeness closeness;
    Failure failure;
  };

  /// How many of `branches` fit. It may stop at `enough`. When none fits, the failure is that of
  /// the closest.
  std::size_t count_fitting(const Schemas& branches, Node value, Marks marks, std::size_t enough) {
    const std::size_t start = progress_;
    std::size_t count = 0;
    std::optional<Miss> closest;
    for (const Subschema* branch : branches) {
      progress_ = start;
      if (fits(*branch, value, marks)) {
        if (++count == enough && marks == unmarked) break;
      } else if (careful_) {
        keep_closest(closest, *branch, value);
      }
    }
    progress_ = start;
    if (count == 0 && closest) {
      failure_ = closest->failure;
      progress_ = std::get<2>(closest->closeness);
    }
    return count;
  }

  [[gnu::noinline]] void keep_closest(std::optional<Miss>& closest, const Subschema& branch,
                                      Node value) {
    const bool takes_type = failure_.reason != Reason::Type || failure_.at.token() != value.token();
    const Miss miss{{takes_type, takes_type && !is_other_variant(branch, value, 4), progress_},
                    failure_};
    if (closest && !takes_type && !std::get<0>(closest->closeness)) {
      closest->failure.number |= failure_.number;
    } else if (!closest || miss.closeness > closest->closeness) {
      closest = miss;
    }
  }

  /// Whether a member that `schema` fixes to one value, such as a "kind", has another.
  bool is_other_variant(const Subschema& schema, Node value, std::size_t hops) {
    if (value.kind() != Kind::Object || !spend(value, 1)) return false;
    const auto differs = [&](Node member) {
      const auto* const rule = find_rule(*schema.object, member.name().text());
      return spend(member, 1) && rule != nullptr && rule->schema != nullptr &&
             rule->schema->choices && rule->schema->choices->size() == 1 &&
             !is_choice(*rule->schema, member);
    };
    if (schema.object && std::ranges::any_of(value.children(), differs)) return true;
    return hops > 0 && schema.combination &&
           std::ranges::any_of(schema.combination->all, [&](const Subschema* part) {
             return is_other_variant(*part, value, hops - 1);
           });
  }

  bool careful_;
  std::int64_t steps_left_;
  text::RegexBudget regex_budget_;
  std::size_t depth_ = 0;
  std::size_t progress_ = 0;
  Failure failure_;
  std::optional<Failure> stop_;
  std::vector<bool> evaluated_;
  /// The resources with dynamic anchors that led here, outermost first.
  std::vector<const DynamicAnchors*> scopes_;
  ValueOrder order_;
};

}  // namespace

bool fits(const Subschema& schema, Node value) {
  return !Validation(value, false).run(schema, value);
}

Result<> validate(const ValidationPlan& plan, Node value) {
  // Readers disagree on which of the two counts, so no verdict would hold for all of them.
  if (const auto member = find_repeated_member(value)) {
    return fail(Failure{*member, Reason::RepeatedMember}.explain(value));
  }
  const Subschema& root = plan.schemas.front();
  std::optional<Failure> failure = Validation(value, false).run(root, value);
  if (!failure) return {};
  if (failure->reason < Reason::TooDeep) failure = Validation(value, true).run(root, value);
  return fail(failure.value().explain(value));
}

}  // namespace sluice::jsonschema
