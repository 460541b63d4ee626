#include "formats/jsonschema/shape.h"

#include <algorithm>

#include "formats/jsonschema/examples.h"

namespace sluice::jsonschema {
namespace {

/// Forks multiply. Past this many nodes, or schemas on one value, the rest is left open.
constexpr std::size_t max_nodes = 20'000;
constexpr std::size_t max_schemas = 256;
constexpr std::size_t max_first_elements = 64;

/// Schemas that all apply to one value, and how many of their forks have been settled.
struct Conjunction {
  void add(const Subschema* schema) {
    for (Schemas waiting{schema}; !waiting.empty() && schemas.size() <= max_schemas;) {
      const Subschema* const next = waiting.back();
      waiting.pop_back();
      if (next == nullptr || std::ranges::contains(schemas, next)) continue;
      schemas.push_back(next);
      if (!next->combination) continue;
      waiting.push_back(next->combination->dynamic_default);
      waiting.insert(waiting.end(), next->combination->all.rbegin(), next->combination->all.rend());
    }
  }

  /// The choices that `schemas` leave open, such as an `anyOf`. Each is a list of schemas of which
  /// one applies too, where a null stands for none. Adding schemas only appends forks.
  [[nodiscard]] std::vector<Schemas> forks() const {
    std::vector<Schemas> all;
    for (const Subschema* schema : schemas) {
      if (const auto& parts = schema->combination) {
        if (!parts->any.empty()) all.push_back(parts->any);
        if (!parts->one.empty()) all.push_back(parts->one);
        if (parts->condition != nullptr) all.push_back({parts->then, parts->otherwise});
      }
      if (!schema->object) continue;
      for (const auto& dependency : schema->object->dependencies) {
        if (dependency.schema != nullptr) all.push_back({dependency.schema, nullptr});
      }
    }
    return all;
  }

  auto operator<=>(const Conjunction&) const = default;

  Schemas schemas;
  std::size_t settled = 0;
};

using Builder = schema::ShapeBuilder<Conjunction>;

Conjunction only(const Subschema* schema) {
  Conjunction one;
  one.add(schema);
  return one;
}

Conjunction rules_of_member(const Schemas& schemas, std::string_view name) {
  Conjunction value;
  for (const Subschema* schema : schemas) {
    if (!schema->object) continue;
    const auto& members = schema->object->members;
    const auto own = std::ranges::find(members, name, &ObjectRules::Member::name);
    if (own != members.end() && own->schema != nullptr) {
      value.add(own->schema);
    } else if (schema->object->patterns.empty()) {
      value.add(schema->object->others);
    }
  }
  return value;
}

schema::Shape::Node describe_object(const Schemas& schemas, Builder& builder) {
  schema::Shape::Node node{.kind = schema::Shape::Kind::Object, .tolerant = true};
  // Whether each member is required.
  std::map<std::string_view, bool> names;
  const auto allow_others = [&](const Subschema* others) {
    if (others == nullptr) return;
    node.tolerant = false;
    if (others->types != 0) node.entries.push_back(builder.id_of(only(others)));
  };
  for (const Subschema* schema : schemas) {
    allow_others(schema->unevaluated_members);
    if (!schema->object) continue;
    allow_others(schema->object->others);
    for (const auto& member : schema->object->members) names[member.name] |= member.required;
    for (const auto& pattern : schema->object->patterns) {
      node.entries.push_back(builder.id_of(only(pattern.second)));
    }
  }
  for (const auto& [name, required] : names) {
    node.members.push_back(
        {std::string(name), builder.id_of(rules_of_member(schemas, name)), required});
  }
  if (names.empty() && !node.tolerant && !node.entries.empty()) node.entry_name = "key";
  // An object that declares nothing is meant to hold anything.
  if (names.empty() && node.tolerant && node.entries.empty()) node.entries = {builder.id_of({})};
  return node;
}

schema::Shape::Node describe_array(const Schemas& schemas, Builder& builder) {
  schema::Shape::Node node{.kind = schema::Shape::Kind::Array};
  std::size_t first = 0;
  Conjunction contained;
  for (const Subschema* schema : schemas) {
    if (!schema->array) continue;
    node.least = std::max(node.least, schema->array->size.least);
    first = std::max(first, schema->array->first.size());
    if (schema->array->contains != nullptr) {
      node.least = std::max(node.least, schema->array->contained.least);
      contained.add(schema->array->contains);
    }
  }
  for (std::size_t i = 0; i <= std::min(first, max_first_elements); ++i) {
    Conjunction element = i < first ? Conjunction() : contained;
    for (const Subschema* schema : schemas) {
      const ArrayRules* const rules = schema->array.get();
      if (rules != nullptr) element.add(i < rules->first.size() ? rules->first[i] : rules->rest);
      if (i == first) element.add(schema->unevaluated_elements);
    }
    // What follows a tuple, where nothing is said of it, is not worth showing.
    if (i == 0 || i < first || !element.schemas.empty())
      node.inner.push_back(builder.id_of(element));
  }
  return node;
}

/// The types that `schemas` allow. When they name none, those that they have rules for.
Types likely_types(const Schemas& schemas) {
  Types types = type::any;
  Types ruled = 0;
  for (const Subschema* schema : schemas) {
    types &= schema->types;
    if (schema->object) ruled |= type::object;
    if (schema->array) ruled |= type::array;
    if (schema->string) ruled |= type::string;
    if (schema->number) ruled |= type::number;
  }
  return types == type::any && ruled != 0 ? ruled : types;
}

schema::Shape::Node describe_types(const Schemas& schemas, Builder& builder) {
  const Types types = likely_types(schemas);
  schema::Shape::Node node{.kind = schema::Shape::Kind::Choice};
  if (auto listed = listed_examples(schemas, types)) {
    return listed->empty() ? node : schema::Shape::scalar(*std::move(listed));
  }
  if (types == type::any) return schema::Shape::any();
  const auto add = [&](schema::Shape::Node branch) {
    node.inner.push_back(builder.add(std::move(branch)));
  };
  if ((types & type::object) != 0) add(describe_object(schemas, builder));
  if ((types & type::array) != 0) add(describe_array(schemas, builder));
  if ((types & type::string) != 0) add(schema::Shape::scalar(string_examples(schemas)));
  if ((types & type::number) != 0) add(schema::Shape::scalar(number_examples(schemas, types)));
  if ((types & type::boolean) != 0) add(schema::Shape::scalar({"false", "true"}));
  if ((types & type::null) != 0) add(schema::Shape::scalar({"null"}));
  return node;
}

schema::Shape::Node node_of(const Conjunction& rules, Builder& builder) {
  if (builder.size() > max_nodes || rules.schemas.size() > max_schemas) return schema::Shape::any();
  const std::vector<Schemas> forks = rules.forks();
  if (rules.settled == forks.size()) return describe_types(rules.schemas, builder);
  schema::Shape::Node node{.kind = schema::Shape::Kind::Choice};
  Schemas branches = forks[rules.settled];
  // A sample takes the first branch, and a null shows nothing.
  std::ranges::stable_partition(
      branches, [](const Subschema* each) { return each == nullptr || each->types != type::null; });
  for (const Subschema* branch : branches) {
    Conjunction more = rules;
    more.add(branch);
    ++more.settled;
    node.inner.push_back(builder.id_of(more));
  }
  return node;
}

}  // namespace

schema::Shape shape_of(const Subschema& root) { return Builder::build({only(&root)}, node_of); }

}  // namespace sluice::jsonschema
