#include <algorithm>

#include "app/config/sections.h"

namespace sluice::config {
namespace {

using Places = std::optional<std::vector<access::ClusterScope>>;

/// The globs under `key`, each of which has to match the `field` of some cluster.
Result<std::vector<std::string>> read_scope(const YamlNode& grant, std::string_view key,
                                            std::string access::ClusterScope::* field,
                                            const ValueReader& values, const Places& places) {
  std::vector<std::string> names;
  if (places) std::ranges::transform(*places, std::back_inserter(names), field);
  return values.each_under(grant, key, [&](const std::string& glob) {
    return places ? glob_among(glob, names, key) : glob;
  });
}

Result<access::Grant> read_grant(const YamlNode& node, const ValueReader& values,
                                 const Places& places) {
  SLUICE_TRY(node.expect_keys({"allow", "environment", "cluster", "topics"}));
  if (node.find("allow") == nullptr) return node.refuse("needs allow in each grant");
  access::Grant grant;
  grant.allow = SLUICE_TRY(values.each_under(node, "allow", access::parse_permission));
  grant.environments = SLUICE_TRY(
      read_scope(node, "environment", &access::ClusterScope::environment, values, places));
  grant.clusters =
      SLUICE_TRY(read_scope(node, "cluster", &access::ClusterScope::cluster, values, places));
  grant.topics = SLUICE_TRY(values.each_under(node, "topics", topic_glob));

  const access::Rights rights({grant});
  constexpr auto admin = access::Permission::Admin;
  if (rights.allows_somewhere(admin) && !rights.allows_everywhere(admin)) {
    return node.refuse(
        "narrows admin, who can give anyone any role; put admin in a grant of its own, with no "
        "environment, cluster or topics");
  }
  if (places && std::ranges::none_of(*places, [&](const access::ClusterScope& place) {
        return rights.allows_somewhere(grant.allow.front(), place);
      })) {
    return node.refuse("names a cluster that is not in the environment that it names");
  }
  return grant;
}

}  // namespace

Result<access::Roles> read_roles(const YamlNode& root, const ValueReader& values,
                                 const Places& places) {
  access::Roles roles;
  const YamlNode* const section = root.find("roles");
  if (section == nullptr) return roles;
  SLUICE_TRY(section->expect_map());
  for (const YamlNode& role : section->children) {
    if (role.key.empty()) return fail(Fault::Invalid, "{}: a role needs a name", role.origin);
    if (role.kind != YamlNode::Kind::List) {
      return role.refuse("must be a list of grants such as {allow: [messages.read]}");
    }
    auto& grants = roles[role.key];
    for (const YamlNode& node : role.children) {
      grants.push_back(SLUICE_TRY(read_grant(node, values, places)));
    }
  }
  return roles;
}

Result<std::vector<std::string>> read_role_names(const YamlNode& map, std::string_view key,
                                                 const ValueReader& values,
                                                 const access::Roles& roles) {
  std::vector<std::string> names;
  const YamlNode* const given = map.find(key);
  if (given == nullptr || (given->kind == YamlNode::Kind::List && given->children.empty()))
    return names;
  for (const auto& role : roles) names.push_back(role.first);
  return values.each_under(map, key, one_of(names, "role"));
}

}  // namespace sluice::config
