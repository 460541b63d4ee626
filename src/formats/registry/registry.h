#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/schema/codec.h"
#include "sluice/result.h"

namespace sluice::registry {

enum class SchemaType { Avro, Protobuf, Json };

/// Another subject's schema that a schema uses.
struct Reference {
  std::string name;
  std::string subject;
  std::int32_t version = 0;
};

/// A rule of a data contract that serializers run on each record that they write.
struct WriteRule {
  std::string name;
  /// Such as `CEL` or `ENCRYPT`.
  std::string type;
};

struct RegisteredSchema {
  SchemaType type = SchemaType::Avro;
  std::string text;
  std::vector<Reference> references;
  /// A look-up by GUID may not give the id.
  std::optional<std::int32_t> id;
  /// Set by a look-up by subject.
  std::string subject;
  std::int32_t version = 0;
  /// The subject that the registry found it under, if it says. That may be in another context than
  /// the one that was asked for, or the subject behind an alias.
  std::string stored_under;
  std::vector<WriteRule> rules;
};

/// The start of a subject that names its context, such as `:.east:`. Empty when it has none.
std::string_view context_of(std::string_view subject);

/// The questions that Sluice asks a Schema Registry. Any number of threads may ask at once. Nothing
/// is cached. "Nothing" means that the registry said that it has no such thing. Any other failure
/// is an error that names the registry and the cause. It comes within about ten seconds, or forty
/// when the registry asks its clients to wait.
class RegistryClient {
 public:
  virtual ~RegistryClient() = default;

  /// Each context counts its own ids. `subject` tells the registry which is meant: it is a subject,
  /// a context alone, or empty for the default context.
  [[nodiscard]] virtual Result<std::optional<RegisteredSchema>> by_id(
      std::int32_t id, const std::string& subject) const = 0;
  /// `guid` is in the usual form, with hyphens.
  [[nodiscard]] virtual Result<std::optional<RegisteredSchema>> by_guid(
      std::string_view guid) const = 0;
  /// With no version, the highest. A numbered version is found even when it is soft-deleted.
  [[nodiscard]] virtual Result<std::optional<RegisteredSchema>> by_subject(
      const std::string& subject, std::optional<std::int32_t> version) const = 0;

  /// The subjects, sorted. A registry may leave some out, as it does aliases.
  [[nodiscard]] virtual Result<std::vector<std::string>> subjects() const = 0;
  /// A subject's versions, ascending. None for an unknown subject.
  [[nodiscard]] virtual Result<std::vector<std::int32_t>> versions(
      const std::string& subject) const = 0;
  /// The rules that a subject's configuration gives to its versions. Not every registry has any.
  [[nodiscard]] virtual Result<std::vector<WriteRule>> rules(const std::string& /*subject*/) const {
    return {};
  }
};

/// The texts that `schema` refers to at any depth, each once and after those that it refers to. One
/// that the registry lacks is an error that names it. A reference that names no context is in that
/// of the schema that has it.
Result<std::vector<schema::SchemaSource>> resolve_references(const RegistryClient& registry,
                                                             const RegisteredSchema& schema);

}  // namespace sluice::registry
