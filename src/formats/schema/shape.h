#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/schema/codec.h"

namespace sluice::schema {

/// What a schema's documents look like as JSON in the default style, whatever its format. It is a
/// graph, with a cycle where the schema is recursive, and it owns all that it holds.
struct Shape {
  /// An index into `nodes`.
  using Id = std::size_t;

  enum class Kind {
    Scalar,
    Object,
    Array,
    /// Any of `inner`. With none, nothing fits.
    Choice,
    /// The schema does not say.
    Any,
  };

  struct Member {
    std::string name;
    Id value = 0;
    bool required = false;
    /// An object holds at most one member of each group, as in a Protobuf `oneof`.
    std::optional<int> group;
  };

  struct Node {
    Kind kind = Kind::Any;
    /// The JSON of some values that fit a `Scalar`, or an `Any`. Never empty for those.
    std::vector<std::string> examples;

    std::vector<Member> members;
    /// The values of members whose names come from the data, as in a map.
    std::vector<Id> entries;
    /// An example of a name for one of `entries`.
    std::optional<std::string> entry_name;
    /// Other members are allowed only because nothing forbids them.
    bool tolerant = false;

    /// A choice's branches, or an array's first elements, the last of which repeats.
    std::vector<Id> inner;
    /// How many elements an array needs.
    std::size_t least = 0;
  };

  static Node scalar(std::vector<std::string> examples) {
    return {.kind = Kind::Scalar, .examples = std::move(examples)};
  }
  static Node any() { return {.kind = Kind::Any, .examples = {"{}"}}; }

  Id add(Node node) {
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  }

  std::deque<Node> nodes;
  /// The types that the codec can read. It writes the first.
  std::vector<Id> roots;
};

/// Makes a shape from a schema's types, each once and without recursion.
template <typename Type>
class ShapeBuilder {
 public:
  Shape::Id id_of(const Type& type) {
    const auto [entry, is_new] = ids_.try_emplace(type, shape_.nodes.size());
    if (is_new) waiting_.emplace_back(type, shape_.add({}));
    return entry->second;
  }

  Shape::Id add(Shape::Node node) { return shape_.add(std::move(node)); }
  [[nodiscard]] std::size_t size() const { return shape_.nodes.size(); }

  /// `describe(type, builder)` gives a type's node, and calls `id_of` for those inside it.
  template <typename Describe>
  static Shape build(const std::vector<Type>& roots, const Describe& describe) {
    ShapeBuilder builder;
    for (const Type& root : roots) builder.shape_.roots.push_back(builder.id_of(root));
    for (; !builder.waiting_.empty(); builder.waiting_.pop_front()) {
      const auto& [type, id] = builder.waiting_.front();
      builder.shape_.nodes[id] = describe(type, builder);
    }
    return std::move(builder.shape_);
  }

 private:
  Shape shape_;
  std::map<Type, Shape::Id> ids_;
  std::deque<std::pair<Type, Shape::Id>> waiting_;
};

inline Shape shape_of(const Codec& codec) { return codec.shape(); }

}  // namespace sluice::schema
