#include <algorithm>

#include "app/config/sections.h"
#include "engine/index/field.h"

namespace sluice::config {

Result<std::vector<server::IndexRule>> read_index_rules(
    const YamlNode& root, const ValueReader& values,
    const std::vector<access::ClusterScope>& places) {
  std::vector<server::IndexRule> rules;
  const YamlNode* const section = root.find("index");
  if (section == nullptr || section->kind == YamlNode::Kind::Null) return rules;
  const auto is_map = [](const YamlNode& node) { return node.kind == YamlNode::Kind::Map; };
  if (section->kind != YamlNode::Kind::List || !std::ranges::all_of(section->children, is_map))
    return section->refuse("must be a list such as [{topics: [orders]}]");
  std::vector<std::string> clusters;
  std::ranges::transform(places, std::back_inserter(clusters), &access::ClusterScope::cluster);
  const auto cluster = [&](const auto& glob) { return glob_among(glob, clusters, "cluster"); };
  for (const YamlNode& node : section->children) {
    SLUICE_TRY(node.expect_keys({"topics", "clusters", "fields"}));
    SLUICE_TRY(node.need("topics"));
    server::IndexRule rule;
    rule.topics = SLUICE_TRY(values.each_under(node, "topics", topic_glob));
    rule.clusters = SLUICE_TRY(values.each_under(node, "clusters", cluster));
    rule.fields = SLUICE_TRY(values.each_under(node, "fields", index::parse_field));
    rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace sluice::config
