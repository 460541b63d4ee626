#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codec/codec.h"
#include "sluice/result.h"

namespace sluice::registry {

enum class SchemaType { Avro, Protobuf, Json };

/// Another subject's schema that a schema uses.
struct Reference {
  std::string name;
  std::string subject;
  std::int32_t version = 0;
};

struct Schema {
  SchemaType type = SchemaType::Avro;
  std::string text;
  std::vector<Reference> references;
  /// A look-up by GUID may not tell it.
  std::optional<std::int32_t> id;
  /// Set by a look-up by subject.
  std::string subject;
  std::int32_t version = 0;
};

/// The questions that Sluice asks a Schema Registry. Any number of threads may ask at once. Nothing
/// is cached. "Nothing" means that the registry said that it has no such thing. Any other failure
/// is an error that names the registry and the cause, and comes within about ten seconds.
class Registry {
 public:
  virtual ~Registry() = default;

  [[nodiscard]] virtual Result<std::optional<Schema>> by_id(std::int32_t id) const = 0;
  /// `guid` is in the usual form, with hyphens.
  [[nodiscard]] virtual Result<std::optional<Schema>> by_guid(std::string_view guid) const = 0;
  /// With no version, the latest. A numbered version is found even when it is soft-deleted.
  [[nodiscard]] virtual Result<std::optional<Schema>> by_subject(
      const std::string& subject, std::optional<std::int32_t> version) const = 0;

  /// Sorted.
  [[nodiscard]] virtual Result<std::vector<std::string>> subjects() const = 0;
  /// Ascending. None for an unknown subject.
  [[nodiscard]] virtual Result<std::vector<std::int32_t>> versions(
      const std::string& subject) const = 0;
};

/// The texts that `schema` refers to at any depth, each once and after those that it refers to. One
/// that the registry lacks is an error that names it.
Result<std::vector<codec::Source>> resolve_references(const Registry& registry,
                                                      const Schema& schema);

}  // namespace sluice::registry
