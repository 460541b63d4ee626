#include <set>

#include "formats/registry/registry.h"

namespace sluice::registry {
namespace {

/// Ends a walk through a registry that makes up references without end.
constexpr std::size_t max_references = 10'000;

/// A schema whose references are being fetched.
struct Visit {
  schema::SchemaSource source;
  std::vector<Reference> references;
  std::size_t next = 0;
};

/// The references of `schema`, each with its context before its subject.
std::vector<Reference> qualified_references(const RegisteredSchema& schema) {
  const std::string_view context =
      context_of(schema.stored_under.empty() ? schema.subject : schema.stored_under);
  std::vector<Reference> references = schema.references;
  for (Reference& reference : references) {
    if (context_of(reference.subject).empty()) reference.subject.insert(0, context);
  }
  return references;
}

Result<Visit> visit(const RegistryClient& registry, const Reference& reference) {
  // Confluent's API spells "latest" as -1.
  const auto version = reference.version > 0 ? std::optional(reference.version) : std::nullopt;
  const auto found = SLUICE_TRY(registry.by_subject(reference.subject, version));
  if (!found) {
    return fail(Fault::NotFound,
                "the schema refers to {}, which is version {} of the subject {}, and the registry "
                "lacks that",
                reference.name, reference.version, reference.subject);
  }
  return Visit{{reference.name, found->text}, qualified_references(*found)};
}

}  // namespace

std::string_view context_of(std::string_view subject) {
  const std::size_t end = subject.find(':', 1);
  return subject.starts_with(":.") && end != std::string_view::npos ? subject.substr(0, end + 1)
                                                                    : std::string_view();
}

Result<std::vector<schema::SchemaSource>> resolve_references(const RegistryClient& registry,
                                                             const RegisteredSchema& schema) {
  std::vector<schema::SchemaSource> sources;
  // A name can mean only one text. As in Confluent's clients, the first use decides.
  std::set<std::string> names;
  // Avro finds types by what a text defines, so it needs one text once under any number of names.
  std::set<std::pair<std::string, std::int32_t>> avro_texts;
  std::vector<Visit> path = {{.references = qualified_references(schema)}};
  while (!path.empty()) {
    Visit& last = path.back();
    if (last.next == last.references.size()) {
      if (path.size() > 1) sources.push_back(std::move(last.source));
      path.pop_back();
      continue;
    }
    const Reference& reference = last.references[last.next++];
    if (!names.insert(reference.name).second) continue;
    if (schema.type == SchemaType::Avro &&
        !avro_texts.emplace(reference.subject, reference.version).second) {
      continue;
    }
    if (names.size() > max_references) {
      return fail(Fault::Limit, "the schema has more than {} references", max_references);
    }
    path.push_back(SLUICE_TRY(visit(registry, reference)));
  }
  return sources;
}

}  // namespace sluice::registry
