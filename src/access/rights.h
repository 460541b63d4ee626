#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sluice/result.h"

namespace sluice::access {

/// What a grant can allow. No permission implies another.
enum class Permission { Read, ReadUnmasked, Write, Export, AuditRead, Admin };

inline constexpr std::array all_permissions{Permission::Read,      Permission::ReadUnmasked,
                                            Permission::Write,     Permission::Export,
                                            Permission::AuditRead, Permission::Admin};

/// Such as "messages.read".
std::string_view name_of(Permission permission);
Result<Permission> parse_permission(std::string_view name);

/// The two names by which a grant selects a cluster.
struct ClusterScope {
  std::string cluster;
  std::string environment;
};

/// One item of a role. The lists after `allow` hold globs, and an empty one matches everything.
struct Grant {
  std::vector<Permission> allow;
  std::vector<std::string> environments;
  std::vector<std::string> clusters;
  std::vector<std::string> topics;
};

using Roles = std::map<std::string, std::vector<Grant>, std::less<>>;

/// The grants of one user or principal. Whatever no grant allows is denied. It is immutable, so any
/// thread may use it.
class Rights {
 public:
  Rights() = default;
  explicit Rights(std::vector<Grant> grants) : grants_(std::move(grants)) {}
  /// The grants of the roles in `names`. An unknown role gives nothing.
  Rights(const Roles& roles, std::span<const std::string> names);

  [[nodiscard]] bool allows(Permission permission, const ClusterScope& scope,
                            const std::string& topic) const;
  /// Whether it is allowed on any topic that the cluster has, or could have.
  [[nodiscard]] bool allows_somewhere(Permission permission, const ClusterScope& scope) const;
  /// Whether any grant allows it, however narrow.
  [[nodiscard]] bool allows_somewhere(Permission permission) const;
  /// Whether a grant allows it with no limit of environment, cluster or topic.
  [[nodiscard]] bool allows_everywhere(Permission permission) const;

 private:
  std::vector<Grant> grants_;
};

}  // namespace sluice::access
