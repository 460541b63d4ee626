#include "config/config.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/strings.h"
#include "base/text_file.h"
#include "config/yaml.h"

namespace sluice::config {
namespace {

using Kind = Node::Kind;

/// Reads one cluster. For one that is not in use, it checks only the form.
class ClusterReader {
 public:
  ClusterReader(const std::string& path, bool in_use)
      : directory_(std::filesystem::path(path).parent_path()), in_use_(in_use) {}

  Result<Cluster> read(const Node& node) && {
    SLUICE_TRY(node.expect_keys(
        {"bootstrap", "environment", "properties_file", "properties", "registry", "serdes"}));
    cluster_.name = node.key;
    cluster_.environment = SLUICE_TRY(text_under(node, "environment")).value_or("");
    SLUICE_TRY(read_properties(node));
    if (const Node* registry = node.find("registry")) SLUICE_TRY(read_registry(*registry));
    if (const Node* bootstrap = node.find("bootstrap")) {
      add("bootstrap.servers", join(SLUICE_TRY(texts(*bootstrap)), ","), *bootstrap);
    }
    if (const Node* serdes = node.find("serdes")) SLUICE_TRY(read_serdes(*serdes));
    const bool has_brokers = std::ranges::any_of(cluster_.properties, [](const auto& property) {
      return property.name == "bootstrap.servers" || property.name == "metadata.broker.list";
    });
    if (in_use_ && !has_brokers) return node.refuse("needs bootstrap");
    return std::move(cluster_);
  }

 private:
  /// A scalar, with each `${env:NAME}` replaced. `$${env:` stands for `${env:` itself.
  [[nodiscard]] Result<std::string> text(const Node& node) const {
    if (node.kind == Kind::Null) return node.refuse("has no value");
    if (node.kind != Kind::Scalar) return node.refuse("must be one value");
    constexpr std::string_view opener = "${env:";
    std::string out;
    std::string_view rest = node.scalar;
    for (std::size_t at = 0; (at = rest.find(opener)) != std::string_view::npos;) {
      const bool escaped = at > 0 && rest[at - 1] == '$';
      out += rest.substr(0, at);
      rest.remove_prefix(at + opener.size());
      if (escaped) {
        out += opener.substr(1);
        continue;
      }
      const std::size_t end = rest.find('}');
      if (end == 0 || end == std::string_view::npos) return node.refuse("must say ${env:NAME}");
      const std::string name(rest.substr(0, end));
      rest.remove_prefix(end + 1);
      const char* const value = in_use_ ? std::getenv(name.c_str()) : "";
      if (value == nullptr) {
        return node.refuse(formatted("needs the environment variable {}, which is not set",
                                     name.substr(0, name.find_first_of(":= "))));
      }
      out += value;
    }
    return out += rest;
  }

  [[nodiscard]] Result<std::optional<std::string>> text_under(const Node& map,
                                                              std::string_view key) const {
    const Node* const node = map.find(key);
    if (node == nullptr) return std::nullopt;
    return text(*node);
  }

  /// One value, or a list of them.
  [[nodiscard]] Result<std::vector<std::string>> texts(const Node& node) const {
    if (node.kind != Kind::List) return std::vector{SLUICE_TRY(text(node))};
    if (node.children.empty()) return node.refuse("is an empty list");
    std::vector<std::string> all;
    all.reserve(node.children.size());
    for (const Node& item : node.children) all.push_back(SLUICE_TRY(text(item)));
    return all;
  }

  void add(std::string name, std::string value, const Node& from) {
    cluster_.properties.push_back({std::move(name), std::move(value), from.origin, directory_});
  }

  Result<> read_properties(const Node& cluster) {
    if (const auto file = SLUICE_TRY(text_under(cluster, "properties_file")); file && in_use_) {
      auto read = client::read_properties_file(directory_ / *file);
      if (!read) return fail(read.error().within(cluster.find("properties_file")->origin));
      cluster_.properties = *std::move(read);
    }
    const Node* const properties = cluster.find("properties");
    if (properties == nullptr) return {};
    SLUICE_TRY(properties->expect_map());
    for (const Node& property : properties->children) {
      // An empty value means something: it switches the host name check off, for one.
      add(property.key, property.kind == Kind::Null ? "" : join(SLUICE_TRY(texts(property)), ","),
          property);
    }
    return {};
  }

  Result<> read_registry(const Node& registry) {
    const Node* url = &registry;
    if (registry.kind == Kind::Map) {
      SLUICE_TRY(registry.expect_keys({"url", "username", "password", "token"}));
      url = registry.find("url");
    }
    if (url != nullptr) add("schema.registry.url", join(SLUICE_TRY(texts(*url)), ","), *url);
    const auto username = SLUICE_TRY(text_under(registry, "username"));
    const auto password = SLUICE_TRY(text_under(registry, "password"));
    if (username.has_value() != password.has_value()) {
      return registry.refuse("needs both username and password, or neither");
    }
    if (username) {
      add("basic.auth.credentials.source", "USER_INFO", registry);
      add("basic.auth.user.info", *username + ":" + *password, registry);
    }
    if (const auto token = SLUICE_TRY(text_under(registry, "token"))) {
      add("bearer.auth.token", *token, registry);
    }
    return {};
  }

  [[nodiscard]] Result<serde::Choice> read_choice(const Node& rule, const std::string& side) const {
    serde::Choice choice{.origin = rule.origin};
    choice.serde = SLUICE_TRY(text_under(rule, side));
    choice.subject = SLUICE_TRY(text_under(rule, side + "_subject"));
    if (const auto file = SLUICE_TRY(text_under(rule, side + "_schema"))) {
      choice.schema = directory_ / *file;
    }
    return choice;
  }

  Result<> read_serdes(const Node& serdes) {
    if (serdes.kind != Kind::List && serdes.kind != Kind::Null) {
      return serdes.refuse("must be a list of {topics: ..., key: ..., value: ...}");
    }
    for (const Node& node : serdes.children) {
      SLUICE_TRY(node.expect_keys({"topics", "key", "value", "key_schema", "value_schema",
                                   "key_subject", "value_subject", "proto_path"}));
      serde::Rule rule{.key = SLUICE_TRY(read_choice(node, "key")),
                       .value = SLUICE_TRY(read_choice(node, "value"))};
      const auto is_open = [](const serde::Choice& choice) {
        return !choice.serde && !choice.schema && !choice.subject;
      };
      const Node* const topics = node.find("topics");
      if (topics == nullptr || (is_open(rule.key) && is_open(rule.value))) {
        return node.refuse("needs topics, and a key or a value, in each rule");
      }
      rule.topics = SLUICE_TRY(texts(*topics));
      if (const Node* folders = node.find("proto_path")) {
        for (const auto& folder : SLUICE_TRY(texts(*folders))) {
          rule.proto_paths.push_back(directory_ / folder);
        }
      }
      cluster_.serdes.push_back(std::move(rule));
    }
    return {};
  }

  std::filesystem::path directory_;
  bool in_use_;
  Cluster cluster_;
};

}  // namespace

Result<Cluster> read_cluster(const std::string& path, const std::optional<std::string>& name) {
  const std::string text = SLUICE_TRY(read_text_file(path));
  const Node root = SLUICE_TRY(parse_yaml(text, path));
  SLUICE_TRY(root.expect_keys({"clusters", "masks", "roles", "server", "proxy"}));
  const Node* const clusters = root.find("clusters");
  if (clusters != nullptr) SLUICE_TRY(clusters->expect_map());
  if (clusters == nullptr || clusters->children.empty()) {
    return fail(Fault::Invalid, "{} has no clusters", path);
  }
  std::optional<Cluster> chosen;
  std::vector<std::string> names;
  for (const Node& node : clusters->children) {
    const bool in_use = name ? node.key == *name : clusters->children.size() == 1;
    Cluster cluster = SLUICE_TRY(ClusterReader(path, in_use).read(node));
    if (in_use) chosen = std::move(cluster);
    names.push_back(node.key);
  }
  if (chosen) return *std::move(chosen);
  if (!name) {
    return fail(Fault::Invalid, "{} has several clusters; choose one with --cluster: {}", path,
                join(names, ", "));
  }
  return fail(Fault::NotFound, "{} has no cluster {}; it has: {}", path, *name, join(names, ", "));
}

}  // namespace sluice::config
