#pragma once

#include <memory>

namespace sluice::server {

struct ServerState;

/// Copies the audit trail to the topic that the latest configuration names, if it names one, on a
/// thread of its own. Every entry arrives at least once, across restarts and outages.
class AuditCopier {
 public:
  /// `shared` has to outlive the copier.
  explicit AuditCopier(ServerState& shared);
  ~AuditCopier();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice::server
