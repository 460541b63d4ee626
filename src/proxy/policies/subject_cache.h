#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "proxy/policies/validate_check.h"

namespace sluice::proxy {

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

}  // namespace sluice::proxy
