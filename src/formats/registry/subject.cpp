#include "formats/registry/subject.h"

#include "base/core/strings.h"
#include "formats/registry/answers.h"

namespace sluice::registry {

json::Object SubjectVersion::json() const {
  std::vector<json::Object> references;
  for (const auto& [name, subject, version] : schema.references) {
    references.emplace_back().add("name", name).add("subject", subject).add("version", version);
  }
  return json::Object()
      .add("subject", schema.subject)
      .add("type", type_name(schema.type))
      .add("version", schema.version)
      .add("id", schema.id)
      .add("versions", versions)
      .add("references", references)
      .add("schema", schema.text);
}

Result<SubjectVersion> find_version(const RegistryClient& registry, const std::string& subject,
                                    std::optional<std::int32_t> version) {
  auto schema = SLUICE_TRY(registry.by_subject(subject, version));
  auto versions = SLUICE_TRY(registry.versions(subject));
  if (schema) return SubjectVersion{*std::move(schema), std::move(versions)};
  if (versions.empty() || !version) return no_such_subject(subject);
  return fail(Fault::NotFound, "subject {} has no version {}; it has {}", subject, *version,
              comma_separated(versions));
}

std::unexpected<Error> no_such_subject(std::string_view subject) {
  return fail(Fault::NotFound, "the schema registry has no subject {}", subject);
}

Result<std::optional<std::int32_t>> parse_version(std::string_view text) {
  if (text == "latest") return std::nullopt;
  const auto version = parse_integer<std::int32_t>(text);
  if (!version || *version < 1) return fail(Fault::Invalid, "takes a number from 1, or latest");
  return version;
}

std::string comma_separated(const std::vector<std::int32_t>& versions) {
  std::vector<std::string> numbers;
  numbers.reserve(versions.size());
  for (const std::int32_t version : versions) numbers.push_back(std::to_string(version));
  return join(numbers, ",");
}

}  // namespace sluice::registry
