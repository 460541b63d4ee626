#include <algorithm>

#include "app/config/proxy.h"

namespace sluice::config {
namespace {

/// Whether the property is part of a SASL login. A mechanism alone is not.
bool is_credential(const client::Property& property) {
  const std::string& name = property.name;
  return !property.value.empty() &&
         (name == "sasl.username" || name == "sasl.password" || name == "sasl.jaas.config" ||
          name.starts_with("sasl.oauthbearer."));
}

}  // namespace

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
