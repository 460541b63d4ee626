#include "formats/jsonschema/keywords.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/json/number.h"
#include "formats/jsonschema/value.h"

namespace sluice::jsonschema {
namespace {

using json::Kind;
using json::Node;
using enum Draft;
using vocabulary::annotation;
using vocabulary::applicator;
using vocabulary::core;
using vocabulary::validation;

constexpr Keyword keywords[] = {
    {"type", Key::Type, KeywordShape::TypeNames, validation},
    {"enum", Key::Enum, KeywordShape::Choices, validation},
    {"const", Key::Const, KeywordShape::Any, validation, V6},

    {"$schema", Key::Inert, KeywordShape::String, core},
    {"id", Key::Inert, KeywordShape::String, core, V4, V4},
    {"$id", Key::Inert, KeywordShape::Id, core, V6},
    {"$anchor", Key::Inert, KeywordShape::Anchor, core, V2019},
    {"$dynamicAnchor", Key::Inert, KeywordShape::Anchor, core, V2020},
    {"$recursiveAnchor", Key::Inert, KeywordShape::Boolean, core, V2019, V2019},
    {"$vocabulary", Key::Inert, KeywordShape::BooleanMap, core, V2019},
    {"$comment", Key::Inert, KeywordShape::String, core, V7},
    {"definitions", Key::Inert, KeywordShape::SchemaMap, core},
    {"$defs", Key::Inert, KeywordShape::SchemaMap, core, V2019},
    {"$ref", Key::Ref, KeywordShape::String, core},
    {"$dynamicRef", Key::DynamicRef, KeywordShape::String, core, V2020},
    {"$recursiveRef", Key::RecursiveRef, KeywordShape::String, core, V2019, V2019},

    {"allOf", Key::AllOf, KeywordShape::Schemas, applicator},
    {"anyOf", Key::AnyOf, KeywordShape::Schemas, applicator},
    {"oneOf", Key::OneOf, KeywordShape::Schemas, applicator},
    {"not", Key::Not, KeywordShape::Schema, applicator},
    {"if", Key::If, KeywordShape::Schema, applicator, V7},
    {"then", Key::Then, KeywordShape::Schema, applicator, V7},
    {"else", Key::Else, KeywordShape::Schema, applicator, V7},

    {"minimum", Key::Minimum, KeywordShape::Number, validation},
    {"maximum", Key::Maximum, KeywordShape::Number, validation},
    {"exclusiveMinimum", Key::ExclusiveMinimum, KeywordShape::Boolean, validation, V4, V4},
    {"exclusiveMaximum", Key::ExclusiveMaximum, KeywordShape::Boolean, validation, V4, V4},
    {"exclusiveMinimum", Key::ExclusiveMinimum, KeywordShape::Number, validation, V6},
    {"exclusiveMaximum", Key::ExclusiveMaximum, KeywordShape::Number, validation, V6},
    {"multipleOf", Key::MultipleOf, KeywordShape::Positive, validation},

    {"minLength", Key::MinLength, KeywordShape::Count, validation},
    {"maxLength", Key::MaxLength, KeywordShape::Count, validation},
    {"pattern", Key::Pattern, KeywordShape::String, validation},
    {"format", Key::Format, KeywordShape::String, core},

    {"items", Key::Items, KeywordShape::SchemaOrSchemas, applicator, V4, V2019},
    {"items", Key::Items, KeywordShape::Schema, applicator, V2020},
    {"prefixItems", Key::PrefixItems, KeywordShape::Schemas, applicator, V2020},
    {"additionalItems", Key::AdditionalItems, KeywordShape::SchemaOrBoolean, applicator, V4, V2019},
    {"unevaluatedItems", Key::UnevaluatedItems, KeywordShape::Schema, vocabulary::unevaluated,
     V2019},
    {"minItems", Key::MinItems, KeywordShape::Count, validation},
    {"maxItems", Key::MaxItems, KeywordShape::Count, validation},
    {"uniqueItems", Key::UniqueItems, KeywordShape::Boolean, validation},
    {"contains", Key::Contains, KeywordShape::Schema, applicator, V6},
    {"minContains", Key::MinContains, KeywordShape::Count, validation, V2019},
    {"maxContains", Key::MaxContains, KeywordShape::Count, validation, V2019},

    {"properties", Key::Properties, KeywordShape::SchemaMap, applicator},
    {"patternProperties", Key::PatternProperties, KeywordShape::SchemaMap, applicator},
    {"additionalProperties", Key::AdditionalProperties, KeywordShape::SchemaOrBoolean, applicator},
    {"unevaluatedProperties", Key::UnevaluatedProperties, KeywordShape::Schema,
     vocabulary::unevaluated, V2019},
    {"propertyNames", Key::PropertyNames, KeywordShape::Schema, applicator, V6},
    {"required", Key::Required, KeywordShape::Names, validation},
    {"minProperties", Key::MinProperties, KeywordShape::Count, validation},
    {"maxProperties", Key::MaxProperties, KeywordShape::Count, validation},
    {"dependencies", Key::Dependencies, KeywordShape::SchemaOrNamesMap, applicator, V4, V7},
    {"dependentRequired", Key::Dependencies, KeywordShape::NamesMap, validation, V2019},
    {"dependentSchemas", Key::Dependencies, KeywordShape::SchemaMap, applicator, V2019},

    {"title", Key::Inert, KeywordShape::String, annotation},
    {"description", Key::Inert, KeywordShape::String, annotation},
    {"default", Key::Inert, KeywordShape::Any, annotation},
    {"examples", Key::Inert, KeywordShape::Array, annotation, V6},
    {"readOnly", Key::Inert, KeywordShape::Boolean, annotation, V7},
    {"writeOnly", Key::Inert, KeywordShape::Boolean, annotation, V7},
    {"deprecated", Key::Inert, KeywordShape::Boolean, annotation, V2019},
    {"contentEncoding", Key::Content, KeywordShape::String, annotation, V7, V7},
    {"contentMediaType", Key::Content, KeywordShape::String, annotation, V7, V7},
    {"contentEncoding", Key::Inert, KeywordShape::String, annotation, V2019},
    {"contentMediaType", Key::Inert, KeywordShape::String, annotation, V2019},
    {"contentSchema", Key::Inert, KeywordShape::Schema, annotation, V2019},
};

struct DraftNames {
  std::string_view name;
  std::string_view folder;
};

constexpr std::array<DraftNames, 5> drafts{{
    {"draft 4", "draft-04/"},
    {"draft 6", "draft-06/"},
    {"draft 7", "draft-07/"},
    {"draft 2019-09", "draft/2019-09/"},
    {"draft 2020-12", "draft/2020-12/"},
}};

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes json-schema.org's address from the front of `uri`. Schemas in use spell it with either
/// scheme.
bool take_site(std::string_view& uri) {
  return (take(uri, "http://") || take(uri, "https://")) && take(uri, "json-schema.org/");
}

bool is_anchor(std::string_view name, Draft draft) {
  const auto fits = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || (c == ':' && draft == V2019);
  };
  return !name.empty() && std::ranges::all_of(name, fits) &&
         (std::isalpha(name.front()) != 0 || (name.front() == '_' && draft == V2020));
}

/// Checks the value of a keyword. Inner schemas are only collected.
class Inspector {
 public:
  Inspector(Draft draft, std::vector<Node>& inner) : draft_(draft), inner_(inner) {}

  std::optional<SchemaFlaw> check(KeywordShape shape, Node value) {
    const Kind kind = value.kind();
    const auto need = [value](bool holds, std::string_view required) {
      return holds ? std::nullopt : std::optional(SchemaFlaw{value, required});
    };
    switch (shape) {
      case KeywordShape::Any:
        return std::nullopt;
      case KeywordShape::Boolean:
        return need(kind == Kind::Boolean, "true or false");
      case KeywordShape::Id:
        if (kind == Kind::String && draft_ >= V2019) {
          return need(value.text().find('#') >= value.text().size() - 1, "a URI with no fragment");
        }
        [[fallthrough]];
      case KeywordShape::String:
        return need(kind == Kind::String, "a string");
      case KeywordShape::Anchor:
        return need(kind == Kind::String && is_anchor(value.text(), draft_), "a plain name");
      case KeywordShape::Number:
        return need(kind == Kind::Number, "a number");
      case KeywordShape::Positive:
        return need(kind == Kind::Number && json::compare_numbers(value.text(), "0") > 0,
                    "a number above 0");
      case KeywordShape::Count:
        return need((type_of(value) & (draft_ == V4 ? type::plain_integer : type::integer)) != 0 &&
                        json::compare_numbers(value.text(), "0") >= 0,
                    "an integer of 0 or more");
      case KeywordShape::Choices:
        if (draft_ == V4) return need(is_set(value), "an array of one or more different values");
        [[fallthrough]];
      case KeywordShape::Array:
        return need(kind == Kind::Array, "an array");
      case KeywordShape::TypeNames:
        return need(is_type_name(value) ||
                        (is_set(value) && std::ranges::all_of(value.children(), is_type_name)),
                    "a type's name (object, array, string, number, integer, boolean or null) or an "
                    "array of different ones");
      case KeywordShape::Names:
        return need(is_names(value), draft_ == V4 ? "an array of one or more different strings"
                                                  : "an array of different strings");
      case KeywordShape::SchemaOrBoolean:
        return kind == Kind::Boolean ? std::nullopt : check(KeywordShape::Schema, value);
      case KeywordShape::Schema:
        inner_.push_back(value);
        return std::nullopt;
      case KeywordShape::Schemas:
        if (kind == Kind::Array) each(value, KeywordShape::Schema);
        return need(kind == Kind::Array && !value.children().empty(),
                    "an array of one or more schemas");
      case KeywordShape::SchemaOrSchemas:
        return check(kind == Kind::Array ? KeywordShape::Schemas : KeywordShape::Schema, value);
      case KeywordShape::SchemaMap:
      case KeywordShape::NamesMap:
      case KeywordShape::SchemaOrNamesMap:
      case KeywordShape::BooleanMap:
        return kind == Kind::Object ? each(value, shape) : SchemaFlaw{value, "an object"};
    }
    return std::nullopt;
  }

 private:
  std::optional<SchemaFlaw> each(Node container, KeywordShape outer) {
    for (const Node child : container.children()) {
      const bool names = outer == KeywordShape::NamesMap ||
                         (outer == KeywordShape::SchemaOrNamesMap && child.kind() == Kind::Array);
      const KeywordShape other =
          outer == KeywordShape::BooleanMap ? KeywordShape::Boolean : KeywordShape::Schema;
      if (const auto flaw = check(names ? KeywordShape::Names : other, child)) return flaw;
    }
    return std::nullopt;
  }

  static bool is_string(Node value) { return value.kind() == Kind::String; }
  static bool is_type_name(Node value) {
    return is_string(value) && types_named(value.text()) != 0;
  }

  bool is_set(Node value) {
    return value.kind() == Kind::Array && !value.children().empty() &&
           !order_.find_repeated_element(value);
  }

  bool is_names(Node value) {
    if (value.kind() == Kind::Array && value.children().empty()) return draft_ != V4;
    return is_set(value) && std::ranges::all_of(value.children(), is_string);
  }

  Draft draft_;
  std::vector<Node>& inner_;
  ValueOrder order_;
};

}  // namespace

std::optional<Draft> draft_at(std::string_view uri) {
  if (!take_site(uri)) return std::nullopt;
  if (uri.ends_with('#')) uri.remove_suffix(1);
  // The address with no version, which some generators write, stands for the default.
  if (uri == "schema") return Dialect().draft;
  for (std::size_t index = 0; index < drafts.size(); ++index) {
    if (take(uri, drafts[index].folder) && uri == "schema") return static_cast<Draft>(index);
  }
  return std::nullopt;
}

std::string_view name_of(Draft draft) { return drafts[static_cast<std::size_t>(draft)].name; }

Vocabularies vocabularies_at(std::string_view uri, Draft draft, bool required) {
  if (!take_site(uri) || !take(uri, drafts[static_cast<std::size_t>(draft)].folder) ||
      !take(uri, "vocab/")) {
    return 0;
  }
  if (uri == "core") return core;
  if (uri == "validation") return validation;
  if (uri == "meta-data" || uri == "content") return annotation;
  if (draft == V2019) {
    if (uri == "format") return required ? vocabulary::format_assertion : annotation;
    return uri == "applicator" ? applicator | vocabulary::unevaluated : 0;
  }
  if (uri == "applicator") return applicator;
  if (uri == "unevaluated") return vocabulary::unevaluated;
  if (uri == "format-annotation") return annotation;
  return uri == "format-assertion" ? vocabulary::format_assertion : 0;
}

const Keyword* find_keyword(std::string_view name, Dialect dialect) {
  const Keyword* const found = std::ranges::find_if(keywords, [&](const Keyword& keyword) {
    return keyword.name == name && keyword.first <= dialect.draft &&
           dialect.draft <= keyword.last && (keyword.vocabulary & dialect.vocabularies) != 0;
  });
  return found == std::end(keywords) ? nullptr : found;
}

bool can_refuse(std::string_view name) {
  return std::ranges::any_of(keywords, [&](const Keyword& keyword) {
    return keyword.name == name && keyword.key != Key::Inert && keyword.key != Key::Content;
  });
}

std::optional<SchemaFlaw> inspect(Node schema, Dialect dialect, std::vector<Node>& inner) {
  const bool is_draft_4 = dialect.draft == V4;
  if (schema.kind() == Kind::Boolean && !is_draft_4) return std::nullopt;
  if (schema.kind() != Kind::Object) {
    return SchemaFlaw{schema,
                      is_draft_4 ? "a schema (an object)" : "a schema (an object or a boolean)"};
  }
  Inspector inspector(dialect.draft, inner);
  for (const Node value : schema.children()) {
    const Keyword* const keyword = find_keyword(value.name().text(), dialect);
    if (keyword == nullptr) continue;
    if (const auto flaw = inspector.check(keyword->shape, value)) return flaw;
    if (!is_draft_4) continue;
    if (keyword->key == Key::ExclusiveMinimum && !find_member(schema, "minimum")) {
      return SchemaFlaw{value, "a \"minimum\" beside it"};
    }
    if (keyword->key == Key::ExclusiveMaximum && !find_member(schema, "maximum")) {
      return SchemaFlaw{value, "a \"maximum\" beside it"};
    }
  }
  return std::nullopt;
}

std::optional<SchemaFlaw> find_flaw(Node schema, Draft draft) {
  for (std::vector<Node> waiting{schema}; !waiting.empty();) {
    const Node next = waiting.back();
    waiting.pop_back();
    if (const auto flaw = inspect(next, {.draft = draft}, waiting)) return flaw;
  }
  return std::nullopt;
}

}  // namespace sluice::jsonschema
