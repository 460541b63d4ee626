#include "base/strings.h"
#include "client/settings_parts.h"
#include "net/http.h"

namespace sluice::client {
namespace {

constexpr std::string_view prefix = "schema.registry.";

void set_login(RegistrySettings& registry, std::string_view user_info) {
  const std::size_t colon = std::min(user_info.find(':'), user_info.size());
  registry.username = user_info.substr(0, colon);
  registry.password = user_info.substr(std::min(colon + 1, user_info.size()));
}

/// Moves a login out of the URL, so that the URL can be shown.
Result<> add_url(const Property& property, std::string url, RegistrySettings& registry) {
  if (!url.contains("://")) url.insert(0, "http://");
  const std::size_t host = url.find("://") + 3;
  const std::string scheme = ascii_lower(url.substr(0, host));
  if (scheme != "http://" && scheme != "https://") {
    return refuse(property, "must start with http:// or https://");
  }
  if (const std::size_t at = url.rfind('@'); at != std::string::npos) {
    set_login(registry, url.substr(host, at - host));
    registry.username = net::url_decode(registry.username);
    registry.password = net::url_decode(registry.password);
    url.erase(host, at + 1 - host);
  }
  registry.urls.push_back(std::move(url));
  return {};
}

}  // namespace

Result<> resolve_registry(PropertyTable& table, ConnectionSettings& settings) {
  RegistrySettings& registry = settings.registry;
  if (const auto urls = table.take_set({"schema.registry.url"})) {
    for (const std::string_view url : split(urls->value, ',')) {
      if (!trim(url).empty()) SLUICE_TRY(add_url(*urls, std::string(trim(url)), registry));
    }
  }
  const auto user_info =
      table.take_set({"basic.auth.user.info", "schema.registry.basic.auth.user.info"});
  const std::string source = ascii_upper(table.take_value(
      {"basic.auth.credentials.source", "schema.registry.basic.auth.credentials.source"}));
  if (source == "SASL_INHERIT" && settings.librdkafka.contains("sasl.username")) {
    registry.username = settings.librdkafka.at("sasl.username");
    registry.password = settings.librdkafka.at("sasl.password");
  } else if (user_info && (source != "URL" || registry.username.empty())) {
    if (!user_info->value.contains(':')) return refuse(*user_info, "must be USER:PASSWORD");
    set_login(registry, user_info->value);
  }
  registry.bearer_token =
      table.take_value({"bearer.auth.token", "schema.registry.bearer.auth.token"});
  for (const Property& property : table.take_all("bearer.auth.")) {
    registry.properties[property.name] = property.value;
  }
  for (const Property& property : table.take_all(prefix)) {
    registry.properties[property.name.substr(prefix.size())] =
        property.name.ends_with(".location") ? path_of(property) : property.value;
  }
  return {};
}

}  // namespace sluice::client
