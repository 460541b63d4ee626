#pragma once

#include <string>
#include <string_view>

#include "server/api/call.h"

namespace sluice::server {

/// Whether the caller may know of a subject, and use it. A subject's topic is what stands before
/// its last hyphen, as in `TOPIC-value` or `TOPIC-com.acme.Order`, and after any `:CONTEXT:`. One
/// with no hyphen is no topic's.
inline bool may_see(const ApiCall& call, const ServedCluster& cluster, std::string_view subject) {
  if (subject.starts_with(':')) subject.remove_prefix(subject.find(':', 1) + 1);
  if (!subject.contains('-')) return true;
  const std::string topic(subject.substr(0, subject.rfind('-')));
  return call.rights().allows(access::Permission::Read, cluster.place, topic) ||
         call.rights().allows(access::Permission::Write, cluster.place, topic);
}

}  // namespace sluice::server
