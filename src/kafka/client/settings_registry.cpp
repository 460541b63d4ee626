#include <algorithm>

#include "base/core/spelling.h"
#include "base/core/strings.h"
#include "kafka/client/properties.h"
#include "kafka/client/settings_parts.h"
#include "net/core/http.h"
#include "net/core/oauth.h"

namespace sluice::client {
namespace {

constexpr std::string_view scope = "schema.registry.";

/// The registry's own properties. Its clients also take `ssl.*`, and tuning, which is dropped.
constexpr std::string_view own_names =
    "url basic.auth.credentials.source basic.auth.user.info bearer.auth.credentials.source "
    "bearer.auth.token bearer.auth.issuer.endpoint.url bearer.auth.client.id "
    "bearer.auth.client.secret bearer.auth.scope bearer.auth.logical.cluster "
    "bearer.auth.identity.pool.id proxy proxy.host proxy.port";

/// A misspelt name would otherwise show only as a refused login or certificate, or not at all.
Result<> check_name(const Property& property, std::string_view name) {
  const auto own = split(own_names, ' ');
  if (std::ranges::contains(own, name)) return {};
  if (name.starts_with("ssl.") && !is_known_property(name)) {
    return fail(blame(property, unknown_property(name).error()));
  }
  const auto near = near_name(name, std::vector<std::string>(own.begin(), own.end()));
  if (!near) return {};
  const std::string start = property.name.substr(0, property.name.size() - name.size());
  return refuse(property, formatted("is unknown; did you mean {}{}?", start, *near));
}

/// The value of a property of the brokers' login, or empty.
std::string inherited(const ConnectionSettings& settings, const std::string& name) {
  const auto found = settings.librdkafka.find(name);
  return found != settings.librdkafka.end() ? found->second : "";
}

bool is_http(const std::string& url) {
  const std::string origin = net::url_origin(url).value_or("");
  return origin.starts_with("http://") || origin.starts_with("https://");
}

void set_login(net::RegistrySettings& registry, std::string_view user_info) {
  const std::size_t colon = std::min(user_info.find(':'), user_info.size());
  registry.username = user_info.substr(0, colon);
  registry.password = user_info.substr(std::min(colon + 1, user_info.size()));
}

/// Moves a login out of the URL, so that the URL can be shown.
Result<> add_url(const Property& property, std::string url, net::RegistrySettings& registry) {
  if (!url.contains("://")) {
    // An `@` with no scheme means that the list was split at a comma in a password.
    if (url.contains('@') && !registry.urls.empty())
      return refuse(property, "needs a comma in a password written as %2C");
    url.insert(0, "http://");
  }
  const std::size_t host = url.find("://") + 3;
  url.replace(0, host, ascii_lower(url.substr(0, host)));
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    return refuse(property, "must start with http:// or https://");
  }
  if (const std::size_t at = url.rfind('@'); at != std::string::npos) {
    set_login(registry, url.substr(host, at - host));
    registry.username = net::url_decode(registry.username);
    registry.password = net::url_decode(registry.password);
    url.erase(host, at + 1 - host);
  }
  if (!is_http(url) || url.find_first_of("?#") != std::string::npos) {
    return refuse(
        property,
        "must be http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH], with commas between several");
  }
  url.erase(url.find_last_not_of('/') + 1);
  registry.urls.push_back(std::move(url));
  return {};
}

Result<> read_basic(PropertyTable& table, ConnectionSettings& settings) {
  net::RegistrySettings& registry = settings.registry;
  const auto named = table.take_set({"basic.auth.credentials.source"});
  const std::string source =
      named ? SLUICE_TRY(choose(*named, {"URL", "USER_INFO", "SASL_INHERIT"})) : "";
  const auto user_info = table.take_set({"basic.auth.user.info"});
  if (named && source == "sasl_inherit") {
    registry.username = inherited(settings, "sasl.username");
    registry.password = inherited(settings, "sasl.password");
    if (registry.username.empty())
      return refuse(*named, "needs a SASL login with a user name and a password");
  } else if (user_info && (source != "url" || registry.username.empty())) {
    set_login(registry, user_info->value);
  }
  return {};
}

/// Java's client checks the provider against the registry's trust store, and Python's against the
/// machine's, so a file that was written for either needs both.
net::Trust provider_trust(const net::Trust& registry) {
  net::Trust system = net::system_trust();
  if (registry.pem.empty()) return registry.location.empty() ? system : registry;
  return {.pem = registry.pem + system.to_pem()};
}

Result<> read_oauth(const Property& cause, bool inherit, PropertyTable& table,
                    ConnectionSettings& settings) {
  const auto value = [&](std::string_view name, const std::string& sasl_name) {
    const std::string own = table.take_value({name});
    return own.empty() && inherit ? inherited(settings, "sasl.oauthbearer." + sasl_name) : own;
  };
  net::TokenEndpoint endpoint{.url = value("bearer.auth.issuer.endpoint.url", "token.endpoint.url"),
                              .client = {value("bearer.auth.client.id", "client.id"),
                                         value("bearer.auth.client.secret", "client.secret")},
                              .scope = value("bearer.auth.scope", "scope"),
                              .trust = provider_trust(settings.registry.tls.trust)};
  if (!is_http(endpoint.url) || endpoint.client.username.empty() ||
      endpoint.client.password.empty()) {
    return refuse(cause,
                  "needs an http:// or https:// URL in bearer.auth.issuer.endpoint.url, with "
                  "bearer.auth.client.id and bearer.auth.client.secret");
  }
  if (const std::string pem = inherited(settings, "https.ca.pem");
      inherit && !pem.empty() && pem != net::system_trust().pem) {
    endpoint.trust = {.pem = pem};
  }
  settings.registry.oauth = std::make_shared<net::TokenCache>(std::move(endpoint));
  return {};
}

/// `last` is the last property that gives a login. It decides unless a source is named.
Result<> read_bearer(const std::optional<Property>& last, PropertyTable& table,
                     ConnectionSettings& settings) {
  net::RegistrySettings& registry = settings.registry;
  registry.logical_cluster = trim(table.take_value({"bearer.auth.logical.cluster"}));
  registry.identity_pool = trim(table.take_value({"bearer.auth.identity.pool.id"}));
  const std::string token(trim(table.take_value({"bearer.auth.token"})));
  if (const auto named = table.take_set({"bearer.auth.credentials.source"})) {
    const std::string source =
        SLUICE_TRY(choose(*named, {"STATIC_TOKEN", "OAUTHBEARER", "SASL_OAUTHBEARER_INHERIT"}));
    if (source != "static_token")
      return read_oauth(*named, source != "oauthbearer", table, settings);
    if (token.empty()) return refuse(*named, "needs bearer.auth.token");
  } else if (last && last->name.ends_with(".url")) {
    return read_oauth(*last, false, table, settings);
  } else if (last && last->name.ends_with(".user.info")) {
    return {};
  }
  registry.bearer_token = token;
  return {};
}

std::string read_proxy(PropertyTable& table) {
  const std::string host = table.take_value({"proxy", "proxy.host"});
  const std::string port = table.take_value({"proxy.port"});
  return host.empty() || port.empty() ? host : host + ":" + port;
}

}  // namespace

Result<> resolve_registry(PropertyTable& table, ConnectionSettings& settings) {
  const std::vector<Property> properties = table.take_if(is_registry_property);
  PropertyTable own(properties, scope);
  for (const Property& property : properties)
    SLUICE_TRY(check_name(property, own.unscoped_name(property)));

  net::RegistrySettings& registry = settings.registry;
  if (const auto urls = own.take_set({"url"})) {
    for (const std::string_view url : split(urls->value, ',')) {
      if (!trim(url).empty()) SLUICE_TRY(add_url(*urls, std::string(trim(url)), registry));
    }
  }
  if (const auto login = PropertyTable(own).take_set({"basic.auth.user.info"});
      login && !login->value.contains(':')) {
    return refuse(*login, "must be USER:PASSWORD");
  }
  if (registry.urls.empty()) return {};

  registry.tls.trust = net::system_trust();
  if (std::ranges::any_of(registry.urls,
                          [](const auto& url) { return url.starts_with("https:"); })) {
    registry.tls = SLUICE_TRY(read_tls(own));
  }
  registry.proxy = read_proxy(own);
  const auto last = PropertyTable(own).take_set(
      {"basic.auth.user.info", "bearer.auth.token", "bearer.auth.issuer.endpoint.url"});
  SLUICE_TRY(read_basic(own, settings));
  return read_bearer(last, own, settings);
}

}  // namespace sluice::client
