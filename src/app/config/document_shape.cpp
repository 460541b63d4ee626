#include "app/config/document_shape.h"

#include <algorithm>
#include <map>

#include "base/json/parser.h"
#include "sluice/result.h"

namespace sluice::config {
namespace {

class DocumentTracer {
 public:
  using Shape = schema::Shape;

  std::optional<DocumentShape> trace(json::Node root) && {
    const Shape::Id top = add();
    made_.shape.roots.push_back(top);
    if (!merge(root, top, 0) || made_.shape.nodes[top].kind == Shape::Kind::Scalar) {
      return std::nullopt;
    }
    return std::move(made_);
  }

 private:
  static constexpr std::size_t most_nodes = 2000;
  static constexpr std::size_t most_levels = 100;

  Shape::Id add() { return made_.shape.add(Shape::scalar({"null"})); }

  /// False when the document is too large. A place that holds both objects and arrays becomes an
  /// array that also has members.
  bool merge(json::Node value, Shape::Id into, std::size_t level) {
    if (level > most_levels || made_.shape.nodes.size() > most_nodes) return false;
    if (value.kind() == json::Kind::String && json::starts_like_container(value.text())) {
      json::Parser parser;
      const auto inner = parser.parse(value.text()).value_or(std::nullopt);
      return !inner || merge(*inner, into, level + 1);
    }
    if (!value.is_container()) return true;
    const bool is_array = value.kind() == json::Kind::Array;
    Shape::Kind& kind = made_.shape.nodes[into].kind;
    if (kind != Shape::Kind::Array) kind = is_array ? Shape::Kind::Array : Shape::Kind::Object;
    return std::ranges::all_of(value.children(), [&](json::Node child) {
      return merge(child, is_array ? element_of(into) : member_of(into, child.name().text()),
                   level + 1);
    });
  }

  Shape::Id element_of(Shape::Id array) {
    auto& inner = made_.shape.nodes[array].inner;
    if (inner.empty()) {
      inner.push_back(add());
      made_.layout += formatted("{}[", array);
    }
    return inner.front();
  }

  Shape::Id member_of(Shape::Id object, std::string_view name) {
    const auto [entry, is_new] = members_.try_emplace({object, std::string(name)});
    if (is_new) {
      entry->second = add();
      made_.shape.nodes[object].members.push_back({std::string(name), entry->second});
      made_.layout += formatted("{}.{}:{}", object, name.size(), name);
    }
    return entry->second;
  }

  DocumentShape made_;
  std::map<std::pair<Shape::Id, std::string>, Shape::Id> members_;
};

}  // namespace

std::optional<DocumentShape> shape_of_document(json::Node root) {
  return DocumentTracer().trace(root);
}

}  // namespace sluice::config
