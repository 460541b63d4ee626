#include "formats/jsonschema/concealer.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <utility>

#include "base/json/parser.h"
#include "base/json/write.h"
#include "formats/jsonschema/plan.h"
#include "formats/jsonschema/shape.h"
#include "formats/jsonschema/validate.h"

namespace sluice::jsonschema {
namespace {

// References can form cycles, and forks multiply.
constexpr std::size_t most_steps = 10'000;
constexpr unsigned deepest_stand_in = 64;
constexpr std::size_t most_blank_size = 65'536;

/// Spells the least documents of a shape: only required members, and as few elements as will do.
class Least {
 public:
  explicit Least(const Subschema& schema) : shape_(shape_of(schema)) {}

  std::vector<std::string> all() { return of(shape_.roots.front(), 0); }

 private:
  /// The least document of each branch.
  std::vector<std::string> of(schema::Shape::Id id, unsigned depth) {
    if (depth == deepest_stand_in || ++steps_ > most_steps) return {};
    const schema::Shape::Node& node = shape_.nodes[id];
    if (node.kind == schema::Shape::Kind::Any) return {"null"};
    if (node.kind == schema::Shape::Kind::Scalar) return {node.examples.front()};
    std::vector<std::string> found;
    if (node.kind == schema::Shape::Kind::Choice) {
      for (const schema::Shape::Id branch : node.inner) {
        if (is_null(branch) && depth > 1) return {"null"};
      }
      for (const schema::Shape::Id branch : node.inner)
        std::ranges::move(of(branch, depth + 1), std::back_inserter(found));
    } else if (auto container = container_of(node, depth + 2)) {
      found.push_back(*std::move(container));
    }
    return found;
  }

  /// Whether a branch is null. A branch can itself be a choice with one type.
  [[nodiscard]] bool is_null(schema::Shape::Id id) const {
    const schema::Shape::Node& node = shape_.nodes[id];
    const schema::Shape::Node& only =
        node.kind == schema::Shape::Kind::Choice && node.inner.size() == 1
            ? shape_.nodes[node.inner.front()]
            : node;
    return std::ranges::contains(only.examples, "null");
  }

  std::optional<std::string> container_of(const schema::Shape::Node& node, unsigned depth) {
    std::string content;
    const auto add = [&](const std::string& lead, schema::Shape::Id id) {
      const std::vector<std::string> values = of(id, std::min(depth, deepest_stand_in));
      if (values.empty() || content.size() > most_blank_size) return false;
      content.append(content.empty() ? "" : ",").append(lead).append(values.front());
      return true;
    };
    for (const schema::Shape::Member& member : node.members) {
      if (member.required && !add(quote(member.name) + ':', member.value)) return std::nullopt;
    }
    for (std::size_t i = 0; i < node.least; ++i) {
      if (!add("", node.inner[std::min(i, node.inner.size() - 1)])) return std::nullopt;
    }
    return node.kind == schema::Shape::Kind::Object ? '{' + content + '}' : '[' + content + ']';
  }

  schema::Shape shape_;
  std::size_t steps_ = 0;
};

/// The `enum` value that is written first. A plan keeps them in another order.
std::optional<json::Node> first_choice(const Subschema& schema, unsigned hops) {
  if (schema.choices && !schema.choices->empty())
    return std::ranges::min(*schema.choices, {}, &json::Node::token);
  if (!schema.combination || hops == 0) return std::nullopt;
  const Combination& with = *schema.combination;
  for (const Schemas* parts : {&with.all, &with.any, &with.one}) {
    for (const Subschema* part : *parts) {
      if (const auto first = first_choice(*part, hops - 1)) return first;
    }
  }
  return std::nullopt;
}

/// Calls `visit` with each schema, or null, that `schema` itself gives the child at `step`.
void for_each_inner(const Subschema& schema, schema::JsonConcealer::Step step, const auto& visit) {
  if (step.index >= 0) {
    const auto index = static_cast<std::size_t>(step.index);
    if (const auto& rules = schema.array)
      visit(index < rules->first.size() ? rules->first[index] : rules->rest);
    return;
  }
  if (!schema.object) return;
  const ObjectRules& rules = *schema.object;
  const auto member = std::ranges::find(rules.members, step.name, &ObjectRules::Member::name);
  bool known = member != rules.members.end() && member->schema != nullptr;
  if (known) visit(member->schema);
  for (const auto& [pattern, inner] : rules.patterns) {
    text::RegexBudget budget(step.name.size());
    if (!pattern.regex.matches(step.name, budget).value_or(false)) continue;
    known = true;
    visit(inner);
  }
  if (!known) visit(rules.others);
}

/// Whether `schema` itself may not do without the child at `step`.
bool insists_on(const Subschema& schema, schema::JsonConcealer::Step step) {
  if (step.index >= 0) {
    return schema.array && std::cmp_less(step.index, std::max(schema.array->size.least,
                                                              schema.array->first.size()));
  }
  const auto lists = [&](const auto& rule) {
    return std::ranges::contains(rule.required, step.name);
  };
  return schema.object &&
         (lists(*schema.object) || std::ranges::any_of(schema.object->dependencies, lists));
}

class JsonSchemaConcealer final : public schema::JsonConcealer {
 public:
  explicit JsonSchemaConcealer(const ValidationPlan* plan) : plan_(plan) {}

  std::optional<std::string_view> choose(std::span<const Step> way,
                                         std::optional<std::string_view> text,
                                         unsigned passed) override {
    met_.clear();
    std::optional<std::string_view> chosen;
    const auto settles = [&](json::Node value, std::string_view json) {
      if (!admits(way, value)) return false;
      chosen = json;
      return passed-- == 0;
    };
    if (text) {
      const auto string = json::Token::make(json::Kind::String, *text);
      json_.clear();
      json::append_string(json_, *text);
      if (settles(json::Node(&string), json_)) return chosen;
    }
    const auto null = json::Token::make(json::Kind::Null, "null");
    if (settles(json::Node(&null), "null")) return chosen;
    for (std::size_t i = 0, count = met_.size(); i < count; ++i) {
      for (const Blank& blank : blanks_of(*met_[i])) {
        if (blank.value && settles(*blank.value, blank.json)) return chosen;
      }
    }
    return chosen;
  }

  bool needs(std::span<const Step> way) override {
    steps_left_ = most_steps;
    return plan_ != nullptr && needs(&plan_->schemas.front(), way, 0);
  }

  bool is_valid(std::string_view document) override {
    const auto root = parser_.parse(document).value_or(std::nullopt);
    return root && (plan_ == nullptr || validate(*plan_, *root));
  }

 private:
  struct Blank {
    std::string json;
    json::Parser parser;
    std::optional<json::Node> value;
  };

  /// Whether the field at the end of `way` may hold `value`. Adds that field's schemas to `met_`.
  bool admits(const Subschema* schema, std::span<const Step> way, json::Node value,
              unsigned depth) {
    if (schema == nullptr || depth == deepest_stand_in || steps_left_ == 0) return true;
    --steps_left_;
    if (way.empty()) {
      if (!std::ranges::contains(met_, schema)) met_.push_back(schema);
      return fits(*schema, value);
    }
    if ((schema->types & (way.front().index < 0 ? type::object : type::array)) == 0) return false;
    // Nothing is cut short, so that every schema of the field is met.
    bool admitted = true;
    for_each_inner(*schema, way.front(), [&](const Subschema* inner) {
      admitted &= admits(inner, way.subspan(1), value, depth + 1);
    });
    if (!schema->combination) return admitted;
    const Combination& with = *schema->combination;
    const auto count = [&](std::span<const Subschema* const> parts) {
      return std::ranges::count_if(
          parts, [&](const Subschema* part) { return admits(part, way, value, depth + 1); });
    };
    admitted &= count(with.all) == std::ssize(with.all);
    admitted &= with.any.empty() || count(with.any) > 0;
    admitted &= with.one.empty() || count(with.one) > 0;
    admitted &= admits(with.dynamic_default, way, value, depth + 1);
    admitted &= count(std::array{with.then, with.otherwise}) > 0;
    return admitted;
  }

  bool admits(std::span<const Step> way, json::Node value) {
    steps_left_ = most_steps;
    return plan_ == nullptr || admits(&plan_->schemas.front(), way, value, 0);
  }

  bool needs(const Subschema* schema, std::span<const Step> way, unsigned depth) {
    if (schema == nullptr || depth == deepest_stand_in || steps_left_ == 0) return false;
    --steps_left_;
    bool needed = way.size() == 1 && insists_on(*schema, way.front());
    if (way.size() > 1) {
      for_each_inner(*schema, way.front(), [&](const Subschema* inner) {
        needed = needed || needs(inner, way.subspan(1), depth + 1);
      });
    }
    if (needed || !schema->combination) return needed;
    const Combination& with = *schema->combination;
    const auto any = [&](std::span<const Subschema* const> parts) {
      return std::ranges::any_of(
          parts, [&](const Subschema* part) { return needs(part, way, depth + 1); });
    };
    return any(with.all) || any(with.any) || any(with.one) ||
           any(std::array{with.dynamic_default, with.then, with.otherwise});
  }

  const std::deque<Blank>& blanks_of(const Subschema& schema) {
    const auto [entry, is_new] = blanks_.try_emplace(&schema);
    if (!is_new) return entry->second;
    std::vector<std::string> texts = Least(schema).all();
    if (const auto first = first_choice(schema, 4))
      json::append_compact(*texts.emplace(texts.begin()), *first);
    for (std::string& text : texts) {
      if (text == "null" || std::ranges::contains(entry->second, text, &Blank::json)) continue;
      Blank& blank = entry->second.emplace_back(std::move(text));
      blank.value = blank.parser.parse(blank.json).value_or(std::nullopt);
    }
    return entry->second;
  }

  const ValidationPlan* plan_;
  std::map<const Subschema*, std::deque<Blank>> blanks_;
  std::vector<const Subschema*> met_;
  std::size_t steps_left_ = 0;
  json::Parser parser_;
  std::string json_;
};

}  // namespace

std::unique_ptr<schema::JsonConcealer> make_concealer(const ValidationPlan* plan) {
  return std::make_unique<JsonSchemaConcealer>(plan);
}

}  // namespace sluice::jsonschema
