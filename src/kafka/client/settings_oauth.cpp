#include <charconv>
#include <cmath>

#include "base/core/strings.h"
#include "kafka/client/settings_parts.h"
#include "net/core/http.h"
#include "net/core/oauth.h"

namespace sluice::client {
namespace {

using Login = std::shared_ptr<const net::SaslLogin>;
using Pairs = std::map<std::string, std::string>;

Result<Pairs> split_pairs(const std::optional<Property>& property, char separator) {
  Pairs pairs;
  if (!property) return pairs;
  for (const std::string_view piece : split(property->value, separator)) {
    if (trim(piece).empty()) continue;
    const std::size_t equals = piece.find('=');
    if (equals == std::string_view::npos) return refuse(*property, "must be NAME=VALUE pairs");
    pairs[std::string(trim(piece.substr(0, equals)))] = trim(piece.substr(equals + 1));
  }
  return pairs;
}

std::string join_pairs(const Pairs& pairs, std::string_view separator) {
  std::vector<std::string> pieces;
  for (const auto& [name, value] : pairs) pieces.push_back(formatted("{}={}", name, value));
  return join(pieces, separator);
}

/// The properties that start with `prefix`, without it.
Pairs take_pairs(PropertyTable& table, std::string_view prefix) {
  Pairs pairs;
  for (const Property& property : table.take_all(prefix)) {
    pairs[property.name.substr(prefix.size())] = property.value;
  }
  return pairs;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (const std::string_view item : split(text, separator)) {
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

/// Grants that send something other than the client's id and secret are left to librdkafka.
Result<bool> pass_on_other_grants(PropertyTable& table, ConnectionSettings& settings) {
  bool found = false;
  for (Property& property : table.take_all("sasl.oauthbearer.assertion.")) {
    if (property.name.ends_with(".assertion.template.file")) {
      property.name = "sasl.oauthbearer.assertion.jwt.template.file";
    }
    if (property.name.ends_with(".file")) property.value = path_of(property);
    SLUICE_TRY(pass_on(property, settings));
    found = true;
  }
  if (table.take_value({"sasl.oauthbearer.jwt.retriever.class"})
          .ends_with("JwtBearerJwtRetriever")) {
    settings.librdkafka["sasl.oauthbearer.grant.type"] =
        "urn:ietf:params:oauth:grant-type:jwt-bearer";
  }
  for (const auto* name :
       {"sasl.oauthbearer.grant.type", "sasl.oauthbearer.metadata.authentication.type"}) {
    const auto property = table.take_set({name});
    if (!property || property->value == "client_credentials" || property->value == "none") continue;
    SLUICE_TRY(pass_on(*property, settings));
    found = true;
  }
  if (found) settings.librdkafka_only = "only librdkafka gets OAuth tokens by this grant";
  return found;
}

Result<Login> from_endpoint(const std::optional<Property>& url, bool other_grant,
                            PropertyTable& table, ConnectionSettings& settings) {
  net::TokenEndpoint endpoint{
      .url = url ? url->value : "",
      .client = {table.take_value({"sasl.oauthbearer.client.id",
                                   "sasl.oauthbearer.client.credentials.client.id", "jaas.clientId",
                                   "jaas.oauth.client.id"}),
                 table.take_value({"sasl.oauthbearer.client.secret",
                                   "sasl.oauthbearer.client.credentials.client.secret",
                                   "jaas.clientSecret", "jaas.oauth.client.secret"})},
      .scope = table.take_value({"sasl.oauthbearer.scope", "jaas.scope", "jaas.oauth.scope"}),
      .trust = net::system_trust()};
  const std::string scheme = ascii_lower(endpoint.url.substr(0, endpoint.url.find("://")));
  if (url && scheme != "http" && scheme != "https") {
    return refuse(*url, "must start with http:// or https://");
  }
  if (!other_grant && (endpoint.client.username.empty() || endpoint.client.password.empty())) {
    return refuse(*url,
                  "needs sasl.oauthbearer.client.id and sasl.oauthbearer.client.secret, or a "
                  "clientId and a clientSecret in sasl.jaas.config");
  }
  if (const auto encode = table.take_set({"sasl.oauthbearer.header.urlencode"});
      encode && SLUICE_TRY(to_bool(*encode))) {
    endpoint.client = {net::url_encode(endpoint.client.username),
                       net::url_encode(endpoint.client.password)};
  }
  if (const auto trust = table.take_set(
          {"https.ca.location", "https.ca.pem", "jaas.ssl.truststore.location",
           "jaas.ssl.truststore.certificates", "jaas.oauth.ssl.truststore.location"})) {
    const std::string password =
        table.take_value({"jaas.ssl.truststore.password", "jaas.oauth.ssl.truststore.password"});
    endpoint.trust = SLUICE_TRY(read_trust(*trust, password));
  }
  Pairs extensions = SLUICE_TRY(split_pairs(table.take({"sasl.oauthbearer.extensions"}), ','));
  extensions.merge(take_pairs(table, "jaas.extension_"));

  // Given a folder, librdkafka would also have libcurl read the bundle that it was built with.
  const std::string pem = endpoint.trust.is_folder() ? endpoint.trust.to_pem() : endpoint.trust.pem;
  set_for_librdkafka(
      {{"sasl.oauthbearer.method", "oidc"},
       {"sasl.oauthbearer.token.endpoint.url", endpoint.url},
       {"sasl.oauthbearer.client.id", endpoint.client.username},
       {"sasl.oauthbearer.client.secret", endpoint.client.password},
       {"sasl.oauthbearer.scope", endpoint.scope},
       {"sasl.oauthbearer.extensions", join_pairs(extensions, ",")},
       {"sasl.oauthbearer.config", table.take_value({"sasl.oauthbearer.config"})},
       {"sasl.oauthbearer.sub.claim.name", table.take_value({"sasl.oauthbearer.sub.claim.name"})},
       {"https.ca.pem", pem},
       {"https.ca.location", pem.empty() ? endpoint.trust.location : ""}},
      settings);
  return net::oauth_login(std::move(endpoint), extensions);
}

/// Reads Java's `unsecuredLogin` options into `token`, and gives those that librdkafka has too,
/// under its names.
Result<Pairs> read_java_claims(PropertyTable& table, net::UnsecuredToken& token) {
  token.text_claims = take_pairs(table, "jaas.unsecuredLoginStringClaim_");
  for (const auto& [name, text] : take_pairs(table, "jaas.unsecuredLoginNumberClaim_")) {
    double& number = token.number_claims[name];
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || !std::isfinite(number)) {
      return fail(Fault::Invalid, "an unsecuredLoginNumberClaim must be a number");
    }
  }
  // A list's first character is its separator.
  for (const auto& [name, text] : take_pairs(table, "jaas.unsecuredLoginListClaim_")) {
    token.list_claims[name] = split_list(text, text.empty() ? ',' : text.front());
  }
  const auto option = [&](std::string_view name, const std::string& otherwise) {
    return table.take_set({name}).value_or(Property{.value = otherwise}).value;
  };
  Pairs config = {{"principalClaimName", option("jaas.unsecuredLoginPrincipalClaimName", "sub")},
                  {"scopeClaimName", option("jaas.unsecuredLoginScopeClaimName", "scope")},
                  {"lifeSeconds", option("jaas.unsecuredLoginLifetimeSeconds", "3600")}};
  if (const auto principal = token.text_claims.extract(config["principalClaimName"])) {
    config["principal"] = principal.mapped();
  }
  if (const auto scopes = token.list_claims.extract(config["scopeClaimName"])) {
    config["scope"] = join(scopes.mapped(), ",");
  }
  if (const auto scope = token.text_claims.extract(config["scopeClaimName"])) {
    config["scope"] = scope.mapped();
  }
  for (const auto& [name, value] : take_pairs(table, "jaas.unsecuredLoginExtension_")) {
    config["extension_" + name] = value;
  }
  return config;
}

Result<Login> unsecured(PropertyTable& table, ConnectionSettings& settings) {
  net::UnsecuredToken token;
  Pairs config = SLUICE_TRY(split_pairs(table.take({"sasl.oauthbearer.config"}), ' '));
  config.merge(SLUICE_TRY(read_java_claims(table, token)));
  if (!config.contains("principal")) {
    return fail(Fault::Invalid,
                "SASL OAUTHBEARER needs sasl.oauthbearer.token.endpoint.url or, for an unsecured "
                "token, principal=NAME in sasl.oauthbearer.config");
  }
  Pairs extensions;
  for (const auto& [name, value] : config) {
    if (name == "principal") {
      token.text_claims[config.at("principalClaimName")] = value;
    } else if (name == "scope") {
      token.list_claims[config.at("scopeClaimName")] = split_list(value, ',');
    } else if (name == "lifeSeconds") {
      token.lifetime = std::chrono::seconds(parse_integer<int>(value).value_or(0));
    } else if (name.starts_with("extension_")) {
      extensions[name.substr(name.find('_') + 1)] = value;
    } else if (name != "principalClaimName" && name != "scopeClaimName") {
      return fail(Fault::Invalid,
                  "sasl.oauthbearer.config takes only principal, principalClaimName, scope, "
                  "scopeClaimName, lifeSeconds and extension_NAME");
    }
  }
  if (token.lifetime.count() <= 0) {
    return fail(Fault::Invalid, "an unsecured token's lifetime must be a number of seconds");
  }
  set_for_librdkafka({{"enable.sasl.oauthbearer.unsecure.jwt", "true"},
                      {"sasl.oauthbearer.config", join_pairs(config, " ")}},
                     settings);
  return net::oauth_login(std::move(token), extensions);
}

}  // namespace

Result<> resolve_oauth(PropertyTable& table, ConnectionSettings& settings) {
  const auto url =
      table.take_set({"sasl.oauthbearer.token.endpoint.url", "jaas.oauth.token.endpoint.uri"});
  const bool other_grant = SLUICE_TRY(pass_on_other_grants(table, settings));
  settings.sasl = SLUICE_TRY(url || other_grant ? from_endpoint(url, other_grant, table, settings)
                                                : unsecured(table, settings));
  return {};
}

}  // namespace sluice::client
