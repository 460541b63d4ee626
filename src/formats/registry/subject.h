#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/build.h"
#include "formats/registry/registry.h"
#include "sluice/result.h"

namespace sluice::registry {

/// One version of a subject, as it is shown.
struct SubjectVersion {
  [[nodiscard]] json::Object json() const;

  RegisteredSchema schema;
  /// Every version that the subject has.
  std::vector<std::int32_t> versions;
};

/// With no version, the latest. A missing subject or version is `Fault::NotFound`.
Result<SubjectVersion> find_version(const RegistryClient& registry, const std::string& subject,
                                    std::optional<std::int32_t> version);

/// The `Fault::NotFound` error for a subject that the registry lacks.
std::unexpected<Error> no_such_subject(std::string_view subject);

/// A number from 1, or nothing for "latest".
Result<std::optional<std::int32_t>> parse_version(std::string_view text);

/// "1,2,3".
std::string comma_separated(const std::vector<std::int32_t>& versions);

}  // namespace sluice::registry
