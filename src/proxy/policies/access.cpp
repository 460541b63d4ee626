#include "proxy/policies/access.h"

namespace sluice::proxy {
namespace {

ListenerAccess::Holder holder_of(const std::vector<std::string>& names,
                                 const access::Roles& roles) {
  return {names, access::Rights(roles, names)};
}

}  // namespace

ListenerAccess::ListenerAccess(const ListenerSettings& listener, const access::Roles& roles)
    : place_(listener.cluster.place),
      audit_topic_(listener.cluster.audit_topic),
      shares_identity_(listener.shared_identity),
      others_(holder_of(listener.default_roles, roles)) {
  for (const auto& [principal, names] : listener.principals) {
    listed_.emplace(principal, holder_of(names, roles));
  }
}

const ListenerAccess::Holder& ListenerAccess::of(const std::optional<Principal>& principal) const {
  const auto found = principal ? listed_.find(principal->name) : listed_.end();
  return found == listed_.end() ? others_ : found->second;
}

bool ListenerAccess::allows(const access::Rights& rights, access::Permission permission,
                            const std::string& topic) const {
  using enum access::Permission;
  if (topic == audit_topic_ &&
      (permission == Write || (permission == Read && !rights.allows_everywhere(AuditRead)))) {
    return false;
  }
  return rights.allows(permission, place_, topic);
}

}  // namespace sluice::proxy
