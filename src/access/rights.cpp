#include "access/rights.h"

#include <algorithm>
#include <utility>

#include "base/core/spelling.h"
#include "base/core/strings.h"

namespace sluice::access {
namespace {

bool admits(const std::vector<std::string>& globs, const std::string& name) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const auto& glob) { return glob_matches(glob, name); });
}

bool covers(const Grant& grant, const ClusterScope& scope) {
  return admits(grant.environments, scope.environment) && admits(grant.clusters, scope.cluster);
}

bool any_grant(const std::vector<Grant>& grants, Permission permission, const auto& fits) {
  return std::ranges::any_of(grants, [&](const Grant& grant) {
    return std::ranges::contains(grant.allow, permission) && fits(grant);
  });
}

}  // namespace

std::string_view name_of(Permission permission) {
  constexpr std::array<std::string_view, all_permissions.size()> names{
      "messages.read", "messages.read.unmasked", "messages.write", "messages.export", "audit.read",
      "admin"};
  return names.at(static_cast<std::size_t>(std::to_underlying(permission)));
}

Result<Permission> parse_permission(std::string_view name) {
  std::vector<std::string> names;
  for (const Permission permission : all_permissions) {
    if (name == name_of(permission)) return permission;
    names.emplace_back(name_of(permission));
  }
  if (const auto near = near_name(name, names))
    return fail(Fault::Invalid, "there is no such permission; did you mean {}?", *near);
  return fail(Fault::Invalid, "there is no such permission; they are {}", join(names, ", "));
}

Rights::Rights(const Roles& roles, std::span<const std::string> names) {
  for (const std::string& name : names) {
    const auto role = roles.find(name);
    if (role != roles.end())
      grants_.insert(grants_.end(), role->second.begin(), role->second.end());
  }
}

bool Rights::allows(Permission permission, const ClusterScope& scope,
                    const std::string& topic) const {
  return any_grant(grants_, permission, [&](const Grant& grant) {
    return covers(grant, scope) && admits(grant.topics, topic);
  });
}

bool Rights::allows_somewhere(Permission permission, const ClusterScope& scope) const {
  return any_grant(grants_, permission, [&](const Grant& grant) { return covers(grant, scope); });
}

bool Rights::allows_somewhere(Permission permission) const {
  return any_grant(grants_, permission, [](const Grant&) { return true; });
}

bool Rights::allows_everywhere(Permission permission) const {
  return any_grant(grants_, permission, [](const Grant& grant) {
    return grant.environments.empty() && grant.clusters.empty() && grant.topics.empty();
  });
}

}  // namespace sluice::access
