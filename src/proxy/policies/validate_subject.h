#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "proxy/policies/validate_check.h"
#include "sluice/result.h"

namespace sluice::proxy {

/// Keeps one policy's clients from hammering the registry, and from each waiting for one that is
/// down. Its failures are all `Fault::Unavailable`, as none is a record's fault. For any thread.
class RegistryGate {
 public:
  using Clock = std::chrono::steady_clock;

  /// Calls `question`, which asks the registry. If the registry has failed of late, it repeats that
  /// failure instead.
  template <typename Question>
  auto ask(const Question& question) -> decltype(question()) {
    SLUICE_TRY(admit());
    const auto began = Clock::now();
    auto answer = question();
    SLUICE_TRY(note(answer ? nullptr : &answer.error(), began));
    return answer;
  }

  /// Waits for a turn, before a question that a client can cause at will. It fails if the registry
  /// has failed of late, or too many are waiting.
  Result<> await_turn();

 private:
  struct Trouble {
    Error error;
    Clock::time_point until;
  };

  Result<> admit();
  Result<> note(const Error* error, Clock::time_point began);

  std::mutex mutex_;
  std::optional<Trouble> trouble_;
  Clock::time_point next_turn_;
};

/// A version of a subject, ready to check records.
struct CompiledVersion {
  RequiredFormat format;
  /// Whether a record's data starts with the indexes of a Protobuf message type.
  bool indexed = false;
};

/// The compiled versions of subjects that one listener's policies have got from its registry. It
/// outlasts reloads, so that validation can go on while the registry is down. Any thread may call
/// it.
class SubjectCache {
 public:
  /// `marker` is an id or a GUID, as a record has it.
  void note_version(const std::string& subject, Bytes marker, CompiledVersion version) {
    const std::scoped_lock lock(mutex_);
    versions_[{subject, std::string(marker)}] = std::move(version);
  }

  void forget_version(const std::string& subject, Bytes marker) {
    const std::scoped_lock lock(mutex_);
    versions_.erase({subject, std::string(marker)});
  }

  [[nodiscard]] std::optional<CompiledVersion> version(const std::string& subject,
                                                       Bytes marker) const {
    const std::scoped_lock lock(mutex_);
    const auto found = versions_.find({subject, std::string(marker)});
    return found == versions_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  mutable std::mutex mutex_;
  /// By subject and marker.
  std::map<std::pair<std::string, std::string>, CompiledVersion> versions_;
};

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
