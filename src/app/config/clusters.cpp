#include <algorithm>

#include "app/config/proxy.h"
#include "app/config/sections.h"
#include "base/core/strings.h"

namespace sluice::config {
namespace {

using Kind = YamlNode::Kind;

/// Reads one cluster. For one that is not in use, it checks only the form.
class ClusterReader {
 public:
  ClusterReader(const std::string& path, bool in_use)
      : values_(path, in_use ? ValueReader::Environment::Read : ValueReader::Environment::Ignore),
        in_use_(in_use) {}

  Result<ClusterEntry> read(const YamlNode& node) && {
    SLUICE_TRY(node.expect_keys(
        {"bootstrap", "environment", "properties_file", "properties", "registry", "serdes"}));
    cluster_.name = node.key;
    cluster_.environment = SLUICE_TRY(values_.text_under(node, "environment")).value_or("");
    SLUICE_TRY(read_properties(node));
    if (const YamlNode* registry = node.find("registry")) SLUICE_TRY(read_registry(*registry));
    if (const YamlNode* bootstrap = node.find("bootstrap")) {
      add("bootstrap.servers", join(SLUICE_TRY(values_.texts(*bootstrap)), ","), *bootstrap);
    }
    if (const YamlNode* serdes = node.find("serdes")) SLUICE_TRY(read_serdes(*serdes));
    const bool has_brokers = std::ranges::any_of(cluster_.properties, [](const auto& property) {
      return property.name == "bootstrap.servers" || property.name == "metadata.broker.list";
    });
    if (in_use_ && !has_brokers) return node.refuse("needs bootstrap");
    return std::move(cluster_);
  }

 private:
  void add(std::string name, std::string value, const YamlNode& from) {
    cluster_.properties.push_back(
        {std::move(name), std::move(value), from.origin, values_.directory()});
  }

  Result<> read_properties(const YamlNode& cluster) {
    if (const auto file = SLUICE_TRY(values_.text_under(cluster, "properties_file"));
        file && in_use_) {
      auto read = client::read_properties_file(values_.directory() / *file);
      if (!read) return fail(read.error().within(cluster.find("properties_file")->origin));
      cluster_.properties = *std::move(read);
    }
    const YamlNode* const properties = cluster.find("properties");
    if (properties == nullptr) return {};
    SLUICE_TRY(properties->expect_map());
    for (const YamlNode& property : properties->children) {
      // An empty value is kept, as it has a meaning: it can switch the host name check off.
      add(property.key,
          property.kind == Kind::Null ? "" : join(SLUICE_TRY(values_.texts(property)), ","),
          property);
    }
    return {};
  }

  Result<> read_registry(const YamlNode& registry) {
    const YamlNode* url = &registry;
    if (registry.kind == Kind::Map) {
      SLUICE_TRY(registry.expect_keys({"url", "username", "password", "token"}));
      url = registry.find("url");
    }
    if (url != nullptr)
      add("schema.registry.url", join(SLUICE_TRY(values_.texts(*url)), ","), *url);
    const auto username = SLUICE_TRY(values_.text_under(registry, "username"));
    const auto password = SLUICE_TRY(values_.text_under(registry, "password"));
    if (username.has_value() != password.has_value()) {
      return registry.refuse("needs both username and password, or neither");
    }
    if (username) {
      add("basic.auth.credentials.source", "USER_INFO", registry);
      add("basic.auth.user.info", *username + ":" + *password, registry);
    }
    if (const auto token = SLUICE_TRY(values_.text_under(registry, "token"))) {
      add("bearer.auth.token", *token, registry);
    }
    return {};
  }

  [[nodiscard]] Result<serde::SerdeChoice> read_choice(const YamlNode& rule,
                                                       const std::string& side) const {
    serde::SerdeChoice choice{.origin = rule.origin};
    choice.serde = SLUICE_TRY(values_.text_under(rule, side));
    choice.subject = SLUICE_TRY(values_.text_under(rule, side + "_subject"));
    if (const auto file = SLUICE_TRY(values_.text_under(rule, side + "_schema"))) {
      choice.schema = values_.directory() / *file;
    }
    return choice;
  }

  Result<> read_serdes(const YamlNode& serdes) {
    if (serdes.kind != Kind::List && serdes.kind != Kind::Null) {
      return serdes.refuse("must be a list of {topics: ..., key: ..., value: ...}");
    }
    for (const YamlNode& node : serdes.children) {
      SLUICE_TRY(node.expect_keys({"topics", "key", "value", "key_schema", "value_schema",
                                   "key_subject", "value_subject", "proto_path"}));
      serde::Rule rule{.key = SLUICE_TRY(read_choice(node, "key")),
                       .value = SLUICE_TRY(read_choice(node, "value"))};
      const auto is_open = [](const serde::SerdeChoice& choice) {
        return !choice.serde && !choice.schema && !choice.subject;
      };
      const YamlNode* const topics = node.find("topics");
      if (topics == nullptr || (is_open(rule.key) && is_open(rule.value))) {
        return node.refuse("needs topics, and a key or a value, in each rule");
      }
      rule.topics = SLUICE_TRY(values_.texts(*topics));
      if (const YamlNode* folders = node.find("proto_path")) {
        for (const auto& folder : SLUICE_TRY(values_.texts(*folders))) {
          rule.proto_paths.push_back(values_.directory() / folder);
        }
      }
      cluster_.serdes.push_back(std::move(rule));
    }
    return {};
  }

  ValueReader values_;
  bool in_use_;
  ClusterEntry cluster_;
};

/// Whether the property is part of a SASL login. A mechanism alone is not.
bool is_credential(const client::Property& property) {
  const std::string& name = property.name;
  return !property.value.empty() &&
         (name == "sasl.username" || name == "sasl.password" || name == "sasl.jaas.config" ||
          name.starts_with("sasl.oauthbearer."));
}

}  // namespace

Result<std::span<const YamlNode>> cluster_entries(const YamlNode& root, const std::string& path) {
  const YamlNode* const clusters = root.find("clusters");
  if (clusters != nullptr) SLUICE_TRY(clusters->expect_map());
  if (clusters == nullptr || clusters->children.empty()) {
    return fail(Fault::Invalid, "{} has no clusters", path);
  }
  return clusters->children;
}

Result<ClusterEntry> read_cluster_entry(const YamlNode& entry, const std::string& path,
                                        bool in_use) {
  return ClusterReader(path, in_use).read(entry);
}

Error blame_cluster(const Error& error, const YamlNode& entry, const std::string& path) {
  // An error about one property has that property's origin there, as in "sluice.yaml, line 3".
  const bool has_line = error.field(ErrorField::Origin).starts_with(path + ", line ");
  return has_line ? error : error.within(entry.origin);
}

Result<proxy::UpstreamSettings> resolve_proxied(ClusterEntry cluster) {
  std::vector<client::Property>& properties = cluster.properties;
  if (std::ranges::none_of(properties, is_credential)) {
    // The default is Kerberos, which asks for no credentials, and is left out below.
    std::erase_if(properties, [](const client::Property& property) {
      return property.name == "sasl.mechanism" || property.name == "sasl.mechanisms";
    });
  }
  auto connection = SLUICE_TRY(client::resolve_settings(properties));
  const std::string protocol = connection.librdkafka.at("security.protocol");
  const bool wants_sasl = protocol.starts_with("sasl_");
  if (wants_sasl && connection.librdkafka_only) {
    properties.push_back({"security.protocol", protocol.substr(protocol.find('_') + 1)});
    connection = SLUICE_TRY(client::resolve_settings(properties));
  }
  if (connection.librdkafka_only) {
    return fail(Fault::Unsupported, "the proxy cannot reach this cluster: {}",
                *connection.librdkafka_only);
  }
  return proxy::UpstreamSettings{.place = {cluster.name, cluster.environment},
                                 .connection = std::move(connection),
                                 .wants_sasl = wants_sasl,
                                 .serdes = std::move(cluster.serdes)};
}

}  // namespace sluice::config
