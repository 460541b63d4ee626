#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "proxy/policies/registry_gate.h"
#include "proxy/policies/subject_cache.h"

namespace sluice::proxy {

/// The schemas of one subject. It remembers those that the subject has, and never those that it
/// lacks: so a new one is found at once, and made-up ids take no memory. Any thread may call it.
class SubjectSchemas {
 public:
  using Clock = RegistryGate::Clock;

  SubjectSchemas(std::string subject, std::shared_ptr<const registry::RegistryClient> registry,
                 std::shared_ptr<RegistryGate> gate, std::shared_ptr<SubjectCache> cache)
      : subject_(std::move(subject)),
        registry_(std::move(registry)),
        gate_(std::move(gate)),
        cache_(std::move(cache)) {}

  /// The version that `marker`, an id or a GUID as a record has it, names. `Fault::NotFound` means
  /// that the subject lacks it, by an answer that the registry gave after `since`.
  /// `Fault::Unavailable` is worth a retry. While the registry is down, what it said before a
  /// reload still holds.
  Result<CompiledVersion> find(Bytes marker, Clock::time_point since);

 private:
  Result<CompiledVersion> look_up(Bytes marker, Clock::time_point since);
  std::optional<Result<CompiledVersion>> recall(Bytes marker);
  /// Null if no version of the subject is `wanted`.
  template <typename Wanted>
  Result<const registry::RegisteredSchema*> search(const Wanted& wanted, Clock::time_point since);
  /// Reads the list of versions anew.
  Result<> list();

  const std::string subject_;
  const std::shared_ptr<const registry::RegistryClient> registry_;
  const std::shared_ptr<RegistryGate> gate_;
  const std::shared_ptr<SubjectCache> cache_;

  /// Held while the registry is asked. It guards `versions_` and `listed_`.
  std::mutex asking_;
  /// Newest first. Each is fetched when a search gets to it.
  std::map<std::int32_t, std::optional<registry::RegisteredSchema>, std::greater<>> versions_;
  Clock::time_point listed_ = Clock::time_point::min();

  std::mutex known_mutex_;
  /// By marker. A failure is that of a schema that does not compile.
  std::map<std::string, Result<CompiledVersion>, std::less<>> known_;
};

}  // namespace sluice::proxy
