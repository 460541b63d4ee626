#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/json/parser.h"
#include "formats/jsonschema/keywords.h"
#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::jsonschema {

/// The text of a schema or a reference, and its values once it has been parsed. It must not move.
struct SchemaDocument {
  schema::SchemaSource source;
  json::Parser parser;
  std::optional<json::Node> root;
};

/// A document's root, or a schema with an `$id`: what a URI without a fragment names.
struct Resource {
  /// Schemas by name. A name that several schemas claim has no value.
  using Names = std::map<std::string, std::optional<json::Node>, std::less<>>;

  std::size_t document;
  json::Node root;
  std::string uri;
  Names anchors;
  /// `$recursiveAnchor` is the one with no name.
  std::map<std::string_view, json::Node> dynamic_anchors;
};

/// What a schema inherits from the schemas around it.
struct InheritedScope {
  Resource* resource;
  Dialect dialect;
};

/// Finds what a `$ref` names among the documents, of which the first is the schema itself. A
/// reference is only read when something needs it. Every schema that it gives has well-formed
/// keywords at every depth. It borrows the documents.
class Library {
 public:
  explicit Library(std::deque<SchemaDocument>& documents);

  Result<json::Node> open_root();

  /// The schema that `reference`, a string in `schema`, names.
  Result<json::Node> resolve(json::Node schema, json::Node reference);

  /// `schema` has to be one that this library gave, or be inside one.
  [[nodiscard]] InheritedScope scope_of(json::Node schema) const {
    return scopes_.at(schema.token());
  }

  /// The path of a value in any of the documents, after the name if that is a reference.
  [[nodiscard]] std::string where(json::Node value) const;

  template <typename... Args>
  [[nodiscard]] std::unexpected<Error> refuse(json::Node value, Fault fault,
                                              std::format_string<Args...> format,
                                              Args&&... args) const {
    return fail(fail(fault, format, std::forward<Args>(args)...).error().within(where(value)));
  }

 private:
  struct Shelf {
    std::optional<Result<json::Node>> opened;
    /// The roots of the document's resources, by URI.
    Resource::Names resources;
  };

  [[nodiscard]] std::string title_of(std::size_t document) const;
  Result<json::Node> parse(std::size_t document);
  Result<json::Node> open(std::size_t document);
  Result<json::Node> index_document(std::size_t document);
  Result<> index(json::Node top, InheritedScope outer);
  void add_names(json::Node schema, InheritedScope& scope);

  Result<Dialect> dialect_at(json::Node address, std::size_t hops);
  std::optional<json::Node> find_meta_schema(std::string_view uri);

  [[nodiscard]] std::optional<std::size_t> find_named(std::string_view base,
                                                      std::string_view uri) const;
  Result<json::Node> find_resource(const Resource& from, json::Node reference);
  Result<json::Node> follow_pointer(json::Node root, std::string_view pointer,
                                    json::Node reference);
  Result<json::Node> only(std::optional<json::Node> named, json::Node reference) const;
  [[nodiscard]] std::unexpected<Error> unresolved(json::Node reference, std::string_view why) const;

  std::deque<SchemaDocument>& documents_;
  std::vector<Shelf> shelves_;
  std::deque<Resource> resources_;
  std::unordered_map<const json::Token*, InheritedScope> scopes_;
  /// The root's dialect, which references that name no draft also get.
  Dialect root_dialect_;
};

}  // namespace sluice::jsonschema
