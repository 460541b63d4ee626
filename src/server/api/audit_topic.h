#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "server/api/setup.h"

namespace sluice::server {

/// Whether the audit trail is copied to the topic. Clusters are compared by their bootstrap
/// addresses, as two names in the configuration may stand for one cluster.
inline bool is_audit_topic(const Setup& setup, const ServedCluster& cluster,
                           const std::string& topic) {
  const std::optional<AuditCopy>& copy = setup.settings.audit_copy;
  const ServedCluster* const holder =
      copy && copy->topic == topic ? setup.find(copy->cluster) : nullptr;
  if (holder == nullptr) return false;
  const auto& brokers = cluster.connection.bootstrap;
  return std::ranges::find_first_of(brokers, holder->connection.bootstrap) != brokers.end();
}

}  // namespace sluice::server
