#pragma once

#include <cstddef>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/regex.h"
#include "formats/jsonschema/formats.h"
#include "formats/jsonschema/keywords.h"
#include "formats/jsonschema/library.h"
#include "formats/jsonschema/value.h"
#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

// A compiled schema, in which the drafts no longer differ. Every pointer, node and view leads into
// the same `ValidationPlan`. A null schema is a keyword that was not given.

struct Subschema;
using Schemas = std::vector<const Subschema*>;
using DynamicAnchors = std::map<std::string_view, const Subschema*>;

struct CountRange {
  std::size_t least = 0;
  std::size_t most = std::numeric_limits<std::size_t>::max();
};

struct NumberRules {
  struct Bound {
    std::string_view number;
    bool is_upper;
    bool exclusive;
  };

  std::vector<Bound> bounds;
  std::optional<Divisor> divisor;
};

struct Pattern {
  std::string_view source;
  text::Regex regex;
};

struct StringRules {
  std::optional<CountRange> length;
  std::optional<Pattern> pattern;
  const StringFormat* format = nullptr;
};

struct ArrayRules {
  CountRange size;
  Schemas first;
  const Subschema* rest = nullptr;
  bool unique = false;
  const Subschema* contains = nullptr;
  CountRange contained{.least = 1};
  /// Whether `contains` hides an element from `unevaluatedItems`, as it does from 2020-12 on.
  bool contains_evaluates = false;
};

struct ObjectRules {
  struct Member {
    std::string_view name;
    const Subschema* schema = nullptr;
    bool required = false;
  };

  /// What an object with the member `name` must also satisfy.
  struct Dependency {
    std::string_view name;
    std::vector<std::string_view> required;
    const Subschema* schema = nullptr;
  };

  /// The order of `members`, which seldom has to look at a name's bytes.
  static bool is_before(std::string_view left, std::string_view right) {
    return left.size() != right.size() ? left.size() < right.size() : left < right;
  }

  CountRange size;
  std::vector<Member> members;
  std::vector<std::string_view> required;
  std::vector<std::pair<Pattern, const Subschema*>> patterns;
  const Subschema* others = nullptr;
  const Subschema* names = nullptr;
  std::vector<Dependency> dependencies;
};

/// The schemas that apply to the same value.
struct Combination {
  /// With what `$ref` names.
  Schemas all;
  Schemas any;
  Schemas one;
  const Subschema* negated = nullptr;
  const Subschema* condition = nullptr;
  const Subschema* then = nullptr;
  const Subschema* otherwise = nullptr;
  /// The outermost dynamic anchor of this name applies, and `dynamic_default` when there is none.
  std::string_view dynamic_anchor;
  const Subschema* dynamic_default = nullptr;
  /// The value must itself be a schema of this draft.
  std::optional<Draft> meta_schema;
};

struct Subschema {
  /// Empty for the schema `false`.
  Types types = type::any;
  /// From `enum` and `const`, sorted by `ValueOrder`.
  std::optional<std::vector<json::Node>> choices;
  std::unique_ptr<NumberRules> number;
  std::unique_ptr<StringRules> string;
  std::unique_ptr<ArrayRules> array;
  std::unique_ptr<ObjectRules> object;
  std::unique_ptr<Combination> combination;
  const Subschema* unevaluated_elements = nullptr;
  const Subschema* unevaluated_members = nullptr;
  /// The dynamic anchors of the schema's resource, or null when it has none.
  const DynamicAnchors* dynamic_anchors = nullptr;
};

/// A compiled JSON Schema, which owns its documents. Immutable, and safe to share between threads.
struct ValidationPlan {
  std::deque<SchemaDocument> documents;
  /// The first is the root.
  std::deque<Subschema> schemas;
  std::deque<DynamicAnchors> dynamic_anchors;
  /// One for each keyword that looks like a rule and is not enforced.
  schema::Warnings warnings;
};

Result<std::unique_ptr<const ValidationPlan>> make_plan(
    const schema::SchemaSource& schema, std::span<const schema::SchemaSource> references);

}  // namespace sluice::jsonschema
