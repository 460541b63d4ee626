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

/// None implies another.
enum class Permission { Read, ReadUnmasked, Write, Export, AuditRead, Admin };

inline constexpr std::array all_permissions{Permission::Read,      Permission::ReadUnmasked,
                                            Permission::Write,     Permission::Export,
                                            Permission::AuditRead, Permission::Admin};

/// Such as "messages.read".
std::string_view name_of(Permission permission);
Result<Permission> parse_permission(std::string_view name);

/// A cluster, as grants know it.
struct ClusterScope {
  std::string cluster;
  std::string environment;
};

/// Each list holds globs, and narrows the grant unless it is empty.
struct Grant {
  std::vector<Permission> allow;
  std::vector<std::string> environments;
  std::vector<std::string> clusters;
  std::vector<std::string> topics;
};

using Roles = std::map<std::string, std::vector<Grant>, std::less<>>;

/// All that someone may do. Whatever no grant allows is denied.
class Rights {
 public:
  Rights() = default;
  explicit Rights(std::vector<Grant> grants) : grants_(std::move(grants)) {}
  /// A name that `roles` lacks gives nothing.
  Rights(const Roles& roles, std::span<const std::string> names);

  [[nodiscard]] bool allows(Permission permission, const ClusterScope& place,
                            const std::string& topic) const;
  /// On some topic that the cluster has, or could have.
  [[nodiscard]] bool allows_somewhere(Permission permission, const ClusterScope& place) const;
  /// By any grant at all.
  [[nodiscard]] bool allows_somewhere(Permission permission) const;
  /// By a grant that nothing narrows.
  [[nodiscard]] bool allows_everywhere(Permission permission) const;

 private:
  std::vector<Grant> grants_;
};

}  // namespace sluice::access
