#include "formats/jsonschema/library.h"

#include <functional>
#include <utility>

#include "base/core/strings.h"
#include "formats/jsonschema/uri.h"
#include "formats/jsonschema/value.h"
#include "formats/schema/document.h"

namespace sluice::jsonschema {
namespace {

using json::Kind;
using json::Node;

constexpr std::size_t most_schemas = 500'000;
constexpr std::size_t most_meta_schema_hops = 8;
constexpr std::size_t longest_uri = 4096;

std::optional<Node> find_string(Node object, std::string_view name) {
  const auto member = find_member(object, name);
  return member && member->kind() == Kind::String ? member : std::nullopt;
}

std::string_view without_fragment(std::string_view uri) { return uri.substr(0, uri.find('#')); }

void claim(Resource::Names& names, std::string name, Node schema) {
  auto& holder = names.try_emplace(std::move(name), schema).first->second;
  if (holder && holder->token() != schema.token()) holder.reset();
}

/// Follows one step of a JSON Pointer.
std::optional<Node> find_child(Node parent, std::string_view step) {
  if (parent.kind() == Kind::Array) {
    auto index = parse_integer<std::size_t>(step);
    for (const Node element : parent.children()) {
      if (index && (*index)-- == 0) return element;
    }
    return std::nullopt;
  }
  std::string name;
  for (; !step.empty(); step.remove_prefix(1)) {
    const bool escaped = step.starts_with("~0") || step.starts_with("~1");
    if (escaped) step.remove_prefix(1);
    name += escaped ? "~/"[step.front() - '0'] : step.front();
  }
  return find_member(parent, name);
}

}  // namespace

Library::Library(std::deque<SchemaDocument>& documents)
    : documents_(documents), shelves_(documents.size()) {}

Result<Node> Library::open_root() {
  const Node root = SLUICE_TRY(open(0));
  root_dialect_ = scope_of(root).dialect;
  return root;
}

std::string Library::title_of(std::size_t document) const {
  return "the reference " + quote(documents_[document].source.name);
}

std::string Library::where(Node value) const {
  const auto holds = [value](const std::optional<Node>& root) {
    return root && !std::less()(value.token(), root->token()) &&
           std::less()(value.token(), root->token() + root->token()->extent());
  };
  std::size_t document = 0;
  while (!holds(documents_[document].root)) ++document;
  const std::string path = Location(*documents_[document].root, value).path;
  return document == 0 ? path : title_of(document) + ": " + path;
}

Result<Node> Library::parse(std::size_t document) {
  auto& [source, parser, root] = documents_[document];
  if (root) return *root;
  const Result<Node> parsed = schema::parse_document(source.text, parser);
  if (!parsed) return document == 0 ? parsed : fail(parsed.error().within(title_of(document)));
  root = *parsed;
  return parsed;
}

Result<Node> Library::open(std::size_t document) {
  auto& opened = shelves_[document].opened;
  if (!opened) opened = index_document(document);
  return *opened;
}

Result<Node> Library::index_document(std::size_t document) {
  const Node root = SLUICE_TRY(parse(document));
  if (const auto member = find_repeated_member(root)) {
    return refuse(*member, Fault::Invalid, "the member is given twice");
  }
  // The schema's own name is a subject or a file's path, and so no base for its references.
  const std::string uri = document == 0 ? "" : resolve_uri("", documents_[document].source.name);
  SLUICE_TRY(index(root, {&resources_.emplace_back(document, root, uri), root_dialect_}));
  return root;
}

Result<> Library::index(Node top, InheritedScope outer) {
  std::vector<Node> inner;
  for (std::vector<std::pair<Node, InheritedScope>> waiting{{top, outer}}; !waiting.empty();) {
    auto [schema, scope] = waiting.back();
    waiting.pop_back();
    if (scopes_.contains(schema.token())) continue;
    if (const auto address = find_string(schema, "$schema")) {
      scope.dialect = SLUICE_TRY(dialect_at(*address, 0));
    }
    inner.clear();
    if (const auto flaw = inspect(schema, scope.dialect, inner)) {
      return refuse(flaw->at, Fault::Invalid, "{} is required in {}", flaw->required,
                    name_of(scope.dialect.draft));
    }
    add_names(schema, scope);
    if (scope.resource->uri.size() > longest_uri) {
      return refuse(schema, Fault::Limit, "the schema's URI is over {} bytes long", longest_uri);
    }
    scopes_.emplace(schema.token(), scope);
    if (scopes_.size() > most_schemas) {
      return fail(Fault::Limit, "the schema has more than {} schemas inside", most_schemas);
    }
    for (const Node next : inner) waiting.emplace_back(next, scope);
  }
  return {};
}

void Library::add_names(Node schema, InheritedScope& scope) {
  const Draft draft = scope.dialect.draft;
  const auto keyword = [&](std::string_view name) {
    return find_keyword(name, scope.dialect) != nullptr ? find_member(schema, name) : std::nullopt;
  };
  const auto is_root = [&] { return scope.resource->root.token() == schema.token(); };

  // In the older drafts a `$ref` hides the identifier beside it, but a document keeps its own.
  const auto id = keyword(draft == Draft::V4 ? "id" : "$id");
  if (id && (draft >= Draft::V2019 || is_root() || !keyword("$ref"))) {
    std::string uri = resolve_uri(scope.resource->uri, id->text());
    if (is_root()) {
      scope.resource->uri = std::move(uri);
    } else if (uri != scope.resource->uri) {
      scope.resource = &resources_.emplace_back(scope.resource->document, schema, uri);
    }
    if (std::string name = fragment_of(id->text()); !name.empty()) {
      claim(scope.resource->anchors, std::move(name), schema);
    }
  }

  Resource& resource = *scope.resource;
  if (is_root()) claim(shelves_[resource.document].resources, resource.uri, schema);
  if (const auto name = keyword("$anchor")) {
    claim(resource.anchors, std::string(name->text()), schema);
  }
  if (const auto name = keyword("$dynamicAnchor")) {
    claim(resource.anchors, std::string(name->text()), schema);
    resource.dynamic_anchors.emplace(name->text(), schema);
  }
  if (const auto flag = keyword("$recursiveAnchor"); flag && flag->text() == "true" && is_root()) {
    resource.dynamic_anchors.emplace("", schema);
  }
}

Result<Dialect> Library::dialect_at(Node address, std::size_t hops) {
  if (const auto draft = draft_at(address.text())) return Dialect{.draft = *draft};
  const auto meta = find_meta_schema(without_fragment(address.text()));
  const auto its_address = meta ? find_string(*meta, "$schema") : std::nullopt;
  if (!its_address || hops == most_meta_schema_hops) {
    return refuse(address, Fault::Unsupported,
                  "{} is not draft 4, 6, 7, 2019-09 or 2020-12, nor a reference built on one",
                  quote(address.text()));
  }
  Dialect dialect = SLUICE_TRY(dialect_at(*its_address, hops + 1));
  dialect.vocabularies = vocabulary::standard;
  const auto entries = find_member(*meta, "$vocabulary");
  if (!entries || dialect.draft < Draft::V2019) return dialect;
  if (entries->kind() != Kind::Object) {
    return refuse(*entries, Fault::Invalid, "an object is required");
  }

  dialect.vocabularies = vocabulary::core;
  for (const Node entry : entries->children()) {
    const bool required = entry.text() != "false";
    const Vocabularies known = vocabularies_at(entry.name().text(), dialect.draft, required);
    if (known == 0 && required) {
      return refuse(entry, Fault::Unsupported, "the vocabulary is required, and not supported");
    }
    dialect.vocabularies |= known;
  }
  return dialect;
}

std::optional<Node> Library::find_meta_schema(std::string_view uri) {
  for (std::size_t document = 1; document < documents_.size(); ++document) {
    const Result<Node> root = parse(document);
    if (!root) continue;
    const auto id = find_string(*root, "$id");
    if (without_fragment(documents_[document].source.name) == uri ||
        (id && without_fragment(id->text()) == uri)) {
      return *root;
    }
  }
  return std::nullopt;
}

/// The reference whose name, read at `base`, is `uri`.
std::optional<std::size_t> Library::find_named(std::string_view base, std::string_view uri) const {
  for (std::size_t document = 1; document < documents_.size(); ++document) {
    if (resolve_uri(base, documents_[document].source.name) == uri) return document;
  }
  return std::nullopt;
}

Result<Node> Library::find_resource(const Resource& from, Node reference) {
  const std::string_view written = without_fragment(reference.text());
  if (written.empty()) return from.root;
  const std::string uri = resolve_uri(from.uri, written);
  const Resource::Names& own = shelves_[from.document].resources;
  if (const auto found = own.find(uri); found != own.end()) return only(found->second, reference);
  if (const auto document = find_named("", uri)) return open(*document);
  if (const auto document = find_named(from.uri, uri)) return open(*document);

  std::string why = "it is not in the schema or among its references, and nothing is fetched";
  for (std::size_t document = 0; document < documents_.size(); ++document) {
    if (const Result<Node> root = open(document); !root) {
      why = "it may be in " + root.error().message;
      continue;
    }
    const Resource::Names& names = shelves_[document].resources;
    if (const auto found = names.find(uri); found != names.end()) {
      return only(found->second, reference);
    }
  }
  if (written == documents_.front().source.name) return open(0);
  return unresolved(reference, why);
}

Result<Node> Library::follow_pointer(Node root, std::string_view pointer, Node reference) {
  Node at = root;
  InheritedScope nearest = scope_of(root);
  for (const std::string_view step : split(pointer.substr(1), '/')) {
    const auto child = find_child(at, step);
    if (!child) return unresolved(reference, "there is nothing at that pointer");
    at = *child;
    if (const auto known = scopes_.find(at.token()); known != scopes_.end()) {
      nearest = known->second;
    }
  }
  // A pointer can lead into a member that is no keyword, such as `$defs` in draft 7.
  SLUICE_TRY(index(at, nearest));
  return at;
}

Result<Node> Library::resolve(Node schema, Node reference) {
  const Node root = SLUICE_TRY(find_resource(*scope_of(schema).resource, reference));
  const std::string fragment = fragment_of(reference.text());
  if (fragment.empty()) return root;
  if (fragment.starts_with('/')) return follow_pointer(root, fragment, reference);
  const Resource::Names& anchors = scope_of(root).resource->anchors;
  const auto found = anchors.find(fragment);
  if (found == anchors.end()) return unresolved(reference, "there is no such anchor");
  return only(found->second, reference);
}

Result<Node> Library::only(std::optional<Node> named, Node reference) const {
  if (!named) return unresolved(reference, "several schemas have that name");
  return *named;
}

std::unexpected<Error> Library::unresolved(Node reference, std::string_view why) const {
  return refuse(reference, Fault::Invalid, "{} cannot be resolved: {}", quote(reference.text()),
                why);
}

}  // namespace sluice::jsonschema
