#include "formats/jsonschema/plan.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "formats/jsonschema/pattern.h"
#include "formats/jsonschema/uri.h"

namespace sluice::jsonschema {
namespace {

using json::Kind;
using json::Node;

template <typename Rules>
Rules& made(std::unique_ptr<Rules>& rules) {
  if (!rules) rules = std::make_unique<Rules>();
  return *rules;
}

bool is_true(std::optional<Node> value) { return value && value->text() == "true"; }

std::vector<std::string_view> texts_of(Node array) {
  std::vector<std::string_view> texts;
  for (const Node element : array.children()) texts.push_back(element.text());
  return texts;
}

Types types_of(Node names, Draft draft) {
  Types types = 0;
  for (const auto name : names.is_container() ? texts_of(names) : std::vector{names.text()}) {
    types |= draft == Draft::V4 && name == "integer" ? type::plain_integer : types_named(name);
  }
  return types;
}

void limit_choices(Subschema& schema, std::vector<Node> choices) {
  ValueOrder order;
  std::ranges::sort(choices, order.less());
  if (schema.choices) {
    std::erase_if(choices, [&](Node choice) {
      return !std::ranges::binary_search(*schema.choices, choice, order.less());
    });
  }
  schema.choices = std::move(choices);
}

/// Sorts the members, and adds the required ones.
void index_members(ObjectRules& rules) {
  std::map<std::string_view, ObjectRules::Member, decltype(&ObjectRules::is_before)> by_name(
      ObjectRules::is_before);
  for (const ObjectRules::Member& member : rules.members) by_name.emplace(member.name, member);
  for (const auto name : rules.required)
    by_name.try_emplace(name, name).first->second.required = true;
  rules.members.clear();
  for (const auto& [name, member] : by_name) rules.members.push_back(member);
}

/// The schemas that `schema` applies to its own value, but for dynamic references.
Schemas applied_in_place(const Subschema& schema) {
  Schemas applied;
  if (const Combination* const with = schema.combination.get()) {
    applied = {with->negated, with->condition, with->then, with->otherwise};
    for (const Schemas* list : {&with->all, &with->any, &with->one}) {
      applied.insert(applied.end(), list->begin(), list->end());
    }
  }
  if (schema.object) {
    for (const auto& dependency : schema.object->dependencies) applied.push_back(dependency.schema);
  }
  std::erase(applied, nullptr);
  return applied;
}

/// Compiles the schemas that the root can reach, one after another and without recursion.
class Planner {
 public:
  explicit Planner(ValidationPlan& plan) : plan_(plan), library_(plan.documents) {}

  Result<> run() {
    schema_for(SLUICE_TRY(library_.open_root()));
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      SLUICE_TRY(fill(plan_.schemas[index], nodes_[index]));
    }
    SLUICE_TRY(refuse_extended_meta_schema());
    return refuse_cycles();
  }

 private:
  /// The `Subschema` of `node`. A new one is empty until `run` gets to it.
  const Subschema* schema_for(Node node) {
    const auto [entry, is_new] = schemas_.try_emplace(node.token());
    if (is_new) {
      entry->second = &plan_.schemas.emplace_back();
      nodes_.push_back(node);
    }
    return entry->second;
  }

  void append_schemas(Schemas& schemas, Node array) {
    for (const Node element : array.children()) schemas.push_back(schema_for(element));
  }

  const DynamicAnchors* dynamic_anchors_of(const Resource& resource) {
    if (resource.dynamic_anchors.empty()) return nullptr;
    DynamicAnchors*& anchors = anchors_[&resource];
    if (anchors == nullptr) anchors = &plan_.dynamic_anchors.emplace_back();
    if (anchors->size() < resource.dynamic_anchors.size()) {
      for (const auto& [name, node] : resource.dynamic_anchors) (*anchors)[name] = schema_for(node);
    }
    return anchors;
  }

  /// Warns once for each keyword and reason.
  void warn(Node value, const std::string& reason) {
    if (!warned_.emplace(value.name().text(), reason).second) return;
    plan_.warnings.push_back(formatted("in the schema, {} {}", library_.where(value), reason));
  }

  Result<> fill(Subschema& schema, Node node) {
    if (node.kind() == Kind::Boolean) {
      if (!is_true(node)) schema.types = 0;
      return {};
    }
    const auto [resource, dialect] = library_.scope_of(node);
    schema.dynamic_anchors = dynamic_anchors_of(*resource);
    const bool only_ref = dialect.draft < Draft::V2019 && find_member(node, "$ref");
    for (const Node value : node.children()) {
      const std::string_view name = value.name().text();
      const Keyword* const keyword = find_keyword(name, dialect);
      if (keyword != nullptr && (!only_ref || keyword->key == Key::Ref)) {
        SLUICE_TRY(add(schema, keyword->key, value, node, dialect));
      } else if (can_refuse(name)) {
        warn(value, why_unused(name, dialect));
      }
    }
    if (schema.object) index_members(*schema.object);
    return {};
  }

  static std::string why_unused(std::string_view name, Dialect dialect) {
    const std::string_view draft = name_of(dialect.draft);
    if (find_keyword(name, dialect) != nullptr) {
      return formatted("is not enforced: {} ignores what stands beside \"$ref\"", draft);
    }
    if (find_keyword(name, {.draft = dialect.draft}) != nullptr) {
      return "is not enforced: the meta-schema leaves out its vocabulary";
    }
    return formatted("is not enforced: {} has no such keyword, and \"$schema\" chooses the draft",
                     draft);
  }

  /// `value` is a member of `node`.
  Result<> add(Subschema& schema, Key key, Node value, Node node, Dialect dialect) {
    switch (key) {
      case Key::Inert:
        return {};
      case Key::Content:
        warn(value, "is not enforced: the content of strings is not decoded");
        return {};
      case Key::Type:
        schema.types = types_of(value, dialect.draft);
        return {};
      case Key::Enum:
        limit_choices(schema, {value.children().begin(), value.children().end()});
        return {};
      case Key::Const:
        limit_choices(schema, {value});
        return {};
      case Key::UnevaluatedItems:
        schema.unevaluated_elements = schema_for(value);
        return {};
      case Key::UnevaluatedProperties:
        schema.unevaluated_members = schema_for(value);
        return {};
      case Key::Ref:
      case Key::DynamicRef:
      case Key::RecursiveRef:
        return add_reference(made(schema.combination), key, value, node);
      default:
        break;
    }
    if (key >= Key::Properties) return add(made(schema.object), key, value);
    if (key >= Key::Items) return add(made(schema.array), key, value, node, dialect.draft);
    if (key >= Key::MinLength) return add(made(schema.string), key, value, dialect);
    if (key >= Key::Minimum) return add(made(schema.number), key, value, node);
    return add(made(schema.combination), key, value);
  }

  Result<> add_reference(Combination& with, Key key, Node value, Node node) {
    if (key == Key::RecursiveRef && value.text() != "#") {
      return library_.refuse(value, Fault::Invalid, "\"#\" is required");
    }
    const Result<Node> target = library_.resolve(node, value);
    if (!target) {
      // A draft's meta-schema is built in, unless the references bring it.
      const std::optional<Draft> draft = draft_at(value.text());
      if (!draft || with.meta_schema) return fail(target.error());
      with.meta_schema = draft;
      if (draft >= Draft::V2019) open_meta_schema_ = value;
      return {};
    }
    const auto& anchors = library_.scope_of(*target).resource->dynamic_anchors;
    const auto anchor = anchors.find(fragment_of(value.text()));
    if (key == Key::Ref || anchor == anchors.end()) {
      with.all.push_back(schema_for(*target));
    } else {
      with.dynamic_anchor = anchor->first;
      with.dynamic_default = schema_for(*target);
    }
    return {};
  }

  Result<> add(Combination& with, Key key, Node value) {
    if (key == Key::AllOf) append_schemas(with.all, value);
    if (key == Key::AnyOf) append_schemas(with.any, value);
    if (key == Key::OneOf) append_schemas(with.one, value);
    if (key == Key::Not) with.negated = schema_for(value);
    if (key == Key::If) with.condition = schema_for(value);
    if (key == Key::Then) with.then = schema_for(value);
    if (key == Key::Else) with.otherwise = schema_for(value);
    return {};
  }

  Result<> add(NumberRules& rules, Key key, Node value, Node node) {
    if (key == Key::MultipleOf) {
      rules.divisor = Divisor::parse(value.text());
      if (rules.divisor) return {};
      return library_.refuse(value, Fault::Unsupported,
                             "at most 37 significant digits and 9 of exponent are supported");
    }
    // In draft 4 the exclusive keywords are flags on the other two.
    if (value.kind() == Kind::Boolean) return {};
    const bool is_upper = key == Key::Maximum || key == Key::ExclusiveMaximum;
    const bool exclusive =
        key == Key::ExclusiveMinimum || key == Key::ExclusiveMaximum ||
        is_true(find_member(node, is_upper ? "exclusiveMaximum" : "exclusiveMinimum"));
    rules.bounds.emplace_back(value.text(), is_upper, exclusive);
    return {};
  }

  Result<> add(StringRules& rules, Key key, Node value, Dialect dialect) {
    if (key == Key::Format) return add_format(rules, value, dialect);
    if (key == Key::Pattern) {
      rules.pattern = SLUICE_TRY(pattern_for(value));
      return {};
    }
    if (!rules.length) rules.length.emplace();
    (key == Key::MinLength ? rules.length->least : rules.length->most) = to_count(value.text());
    return {};
  }

  Result<> add_format(StringRules& rules, Node name, Dialect dialect) {
    const bool demanded = (dialect.vocabularies & vocabulary::format_assertion) != 0;
    if (dialect.draft >= Draft::V2019 && !demanded) return {};
    rules.format = find_format(name.text());
    if (demanded && (rules.format == nullptr || !rules.format->unchecked.empty())) {
      return library_.refuse(name, Fault::Unsupported, "the format {} cannot be asserted",
                             quote(name.text()));
    }
    if (rules.format != nullptr && !rules.format->unchecked.empty()) {
      warn(name, formatted("is enforced without {}", rules.format->unchecked));
    }
    return {};
  }

  Result<> add(ArrayRules& rules, Key key, Node value, Node node, Draft draft) {
    if (key == Key::Items || key == Key::PrefixItems) {
      if (value.kind() == Kind::Array) {
        append_schemas(rules.first, value);
      } else {
        rules.rest = schema_for(value);
      }
    } else if (key == Key::AdditionalItems) {
      const auto items = find_member(node, "items");
      if (items && items->kind() == Kind::Array) rules.rest = schema_for(value);
    } else if (key == Key::Contains) {
      rules.contains = schema_for(value);
      rules.contains_evaluates = draft >= Draft::V2020;
    }
    if (key == Key::MinItems) rules.size.least = to_count(value.text());
    if (key == Key::MaxItems) rules.size.most = to_count(value.text());
    if (key == Key::MinContains) rules.contained.least = to_count(value.text());
    if (key == Key::MaxContains) rules.contained.most = to_count(value.text());
    if (key == Key::UniqueItems) rules.unique = is_true(value);
    return {};
  }

  Result<> add(ObjectRules& rules, Key key, Node value) {
    if (key == Key::AdditionalProperties) rules.others = schema_for(value);
    if (key == Key::PropertyNames) rules.names = schema_for(value);
    if (key == Key::Required) rules.required = texts_of(value);
    if (key == Key::MinProperties) rules.size.least = to_count(value.text());
    if (key == Key::MaxProperties) rules.size.most = to_count(value.text());
    for (const Node member : value.children()) {
      if (key == Key::Properties) {
        rules.members.emplace_back(member.name().text(), schema_for(member));
      } else if (key == Key::PatternProperties) {
        Pattern pattern = SLUICE_TRY(pattern_for(member.name()));
        rules.patterns.emplace_back(std::move(pattern), schema_for(member));
      } else if (key == Key::Dependencies && member.kind() == Kind::Array) {
        rules.dependencies.emplace_back(member.name().text(), texts_of(member));
      } else if (key == Key::Dependencies) {
        rules.dependencies.emplace_back(member.name().text()).schema = schema_for(member);
      }
    }
    return {};
  }

  Result<Pattern> pattern_for(Node source) {
    auto known = regexes_.find(source.text());
    if (known == regexes_.end()) {
      const Result<text::Regex> regex = compile_pattern(source.text());
      if (!regex) return fail(regex.error().within(library_.where(source)));
      known = regexes_.emplace(source.text(), *regex).first;
    }
    return Pattern{known->first, known->second};
  }

  /// From 2019-09 on, a dynamic anchor can extend a draft's meta-schema. The built-in meta-schemas
  /// cannot be extended, so such a schema is refused.
  [[nodiscard]] Result<> refuse_extended_meta_schema() const {
    const auto extends = [](const DynamicAnchors& anchors) {
      return anchors.contains("meta") || anchors.contains("");
    };
    if (!open_meta_schema_ || std::ranges::none_of(plan_.dynamic_anchors, extends)) return {};
    return library_.refuse(*open_meta_schema_, Fault::Unsupported,
                           "extending a meta-schema needs it among the references");
  }

  [[nodiscard]] Result<> refuse_cycles() const {
    enum class State { New, OnPath, Done };
    std::unordered_map<const Subschema*, State> states;
    // Each schema on the path, with what it has left to visit.
    std::vector<std::pair<const Subschema*, Schemas>> path(1);
    for (const Subschema& schema : plan_.schemas) path.front().second.push_back(&schema);
    while (!path.empty()) {
      Schemas& left = path.back().second;
      if (left.empty()) {
        states[path.back().first] = State::Done;
        path.pop_back();
        continue;
      }
      const Subschema* const next = left.back();
      left.pop_back();
      if (states[next] == State::OnPath) {
        const auto entry =
            std::ranges::find_if(schemas_, [&](const auto& known) { return known.second == next; });
        return library_.refuse(Node(entry->first), Fault::Invalid,
                               "\"$ref\" leads back here with the same value, and would never end");
      }
      if (states[next] == State::Done) continue;
      states[next] = State::OnPath;
      path.emplace_back(next, applied_in_place(*next));
    }
    return {};
  }

  ValidationPlan& plan_;
  Library library_;
  /// Where each of the plan's schemas is written.
  std::vector<Node> nodes_;
  std::unordered_map<const json::Token*, const Subschema*> schemas_;
  std::map<const Resource*, DynamicAnchors*> anchors_;
  std::map<std::string_view, text::Regex> regexes_;
  std::set<std::pair<std::string_view, std::string>> warned_;
  std::optional<Node> open_meta_schema_;
};

}  // namespace

Result<std::unique_ptr<const ValidationPlan>> make_plan(
    const schema::SchemaSource& schema, std::span<const schema::SchemaSource> references) {
  auto plan = std::make_unique<ValidationPlan>();
  plan->documents.emplace_back().source = schema;
  for (const schema::SchemaSource& reference : references) {
    plan->documents.emplace_back().source = reference;
  }
  SLUICE_TRY(Planner(*plan).run());
  return plan;
}

}  // namespace sluice::jsonschema
