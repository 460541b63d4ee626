#include "proxy/policies/access.h"

namespace sluice::proxy {

ListenerAccess::ListenerAccess(const AccessRules& rules, const access::Roles& roles)
    : place_(rules.place),
      audit_topic_(rules.audit_topic),
      shares_identity_(rules.shared_identity),
      others_{rules.default_roles, access::Rights(roles, rules.default_roles)} {
  for (const auto& [principal, names] : rules.principals) {
    listed_.emplace(principal, Holder{names, access::Rights(roles, names)});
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
