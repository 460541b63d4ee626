#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/json/node.h"

namespace sluice::jsonschema {

// What each draft defines, and the values that its keywords take.

enum class Draft { V4, V6, V7, V2019, V2020 };

/// The draft whose meta-schema has this address.
std::optional<Draft> draft_at(std::string_view uri);

/// The draft's name for messages, such as "draft 7".
std::string_view name_of(Draft draft);

/// A set of the bits in `vocabulary`.
using Vocabularies = unsigned;

namespace vocabulary {
inline constexpr Vocabularies core = 1;
inline constexpr Vocabularies applicator = 2;
inline constexpr Vocabularies unevaluated = 4;
inline constexpr Vocabularies validation = 8;
inline constexpr Vocabularies annotation = 16;
inline constexpr Vocabularies format_assertion = 32;
inline constexpr Vocabularies standard = format_assertion - 1;
}  // namespace vocabulary

/// What an entry of `$vocabulary` turns on. Empty when `draft` has no such vocabulary.
Vocabularies vocabularies_at(std::string_view uri, Draft draft, bool required);

struct Dialect {
  Draft draft = Draft::V7;
  Vocabularies vocabularies = vocabulary::standard;
};

// clang-format off
/// The order matters: from `AllOf` on, the keys are grouped by the kind of value that they apply
/// to.
enum class Key {
  Inert,  ///< It names, describes or stores, and asks nothing of the data.
  Content, Ref, DynamicRef, RecursiveRef, Type, Enum, Const,
  UnevaluatedItems, UnevaluatedProperties,
  AllOf, AnyOf, OneOf, Not, If, Then, Else,
  Minimum, Maximum, ExclusiveMinimum, ExclusiveMaximum, MultipleOf,
  MinLength, MaxLength, Pattern, Format,
  Items, PrefixItems, AdditionalItems, MinItems, MaxItems, UniqueItems,
  Contains, MinContains, MaxContains,
  Properties, PatternProperties, AdditionalProperties, PropertyNames,
  Required, MinProperties, MaxProperties, Dependencies,
};

enum class KeywordShape {
  Any, Boolean, String, Id, Anchor, Number, Positive, Count, Array, Choices, TypeNames, Names,
  Schema, SchemaOrBoolean, Schemas, SchemaOrSchemas,
  SchemaMap, NamesMap, SchemaOrNamesMap, BooleanMap,
};
// clang-format on

struct Keyword {
  std::string_view name;
  Key key;
  KeywordShape shape;
  Vocabularies vocabulary;
  Draft first = Draft::V4;
  Draft last = Draft::V2020;
};

/// The keyword called `name`, or null when the dialect does not have it.
const Keyword* find_keyword(std::string_view name, Dialect dialect);

/// Whether some draft has a keyword of this name that can refuse data.
bool can_refuse(std::string_view name);

/// A value in a schema that is not what its place requires.
struct SchemaFlaw {
  json::Node at;
  std::string_view required;
};

/// Checks the values of one schema's keywords, and appends the schemas that they hold.
std::optional<SchemaFlaw> inspect(json::Node schema, Dialect dialect,
                                  std::vector<json::Node>& inner);

/// Checks the keywords' values in a schema and in all the schemas inside it, as the draft's
/// meta-schema would.
std::optional<SchemaFlaw> find_flaw(json::Node schema, Draft draft);

}  // namespace sluice::jsonschema
