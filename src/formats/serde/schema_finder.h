#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "formats/registry/registry.h"
#include "sluice/result.h"

namespace sluice::serde {

/// Fetches the schema that a record names, from the context of its topic's subject. The result's
/// `stored_under` names that context wherever references depend on it. It remembers no schemas. Any
/// number of threads may use it.
class SchemaFinder {
 public:
  using Clock = std::chrono::steady_clock;
  using Answer = Result<std::optional<registry::RegisteredSchema>>;

  /// `registry` has to outlive it. A subject's context is asked for again after `life`.
  SchemaFinder(const registry::RegistryClient& registry, Clock::duration life)
      : registry_(registry), life_(life) {}

  Answer by_id(std::int32_t id, const std::string& subject);
  Answer by_guid(std::string_view guid, const std::string& subject);

 private:
  struct Home {
    std::string context;
    Clock::time_point expiry;
  };

  /// Empty for the default context, and for a subject that the registry lacks.
  Result<std::string> context_of(const std::string& subject);
  /// `schema`, placed in the subject's context if it has references and says nothing of its own.
  Answer placed(std::optional<registry::RegisteredSchema> schema, const std::string& subject);

  const registry::RegistryClient& registry_;
  const Clock::duration life_;
  std::mutex mutex_;
  /// By subject.
  std::map<std::string, Home> homes_;
};

}  // namespace sluice::serde
