#include <algorithm>

#include "base/core/strings.h"
#include "kafka/client/properties.h"
#include "kafka/client/settings_parts.h"
#include "net/core/sasl.h"

namespace sluice::client {
namespace {

/// Puts the options of the last `sasl.jaas.config` in its place as "jaas.NAME" properties, and its
/// module as "jaas", so that they compete by position with librdkafka's names for the same things.
Result<PropertyTable> with_jaas_options(const std::vector<Property>& properties) {
  const auto last = std::ranges::find_last(properties, "sasl.jaas.config", &Property::name).begin();
  if (last == properties.end() || last->value.empty()) return PropertyTable(properties);
  const auto module = parse_jaas(last->value);
  if (!module) return fail(blame(*last, module.error()));
  std::vector<Property> all(properties.begin(), last);
  all.push_back({"jaas", module->name, last->origin});
  for (const auto& [name, value] : module->options) {
    all.push_back({"jaas." + name, value, last->origin, last->directory});
  }
  all.insert(all.end(), last + 1, properties.end());
  return PropertyTable(all);
}

Result<std::string> choose_mechanism(PropertyTable& table) {
  const std::string module = table.take_value({"jaas"});
  if (const auto chosen = table.take_set({"sasl.mechanism", "sasl.mechanisms"})) {
    return choose(*chosen, {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI"})
        .transform(ascii_upper);
  }
  if (module == "PlainLoginModule") return "PLAIN";
  if (module == "OAuthBearerLoginModule") return "OAUTHBEARER";
  if (table.take({"sasl.username", "jaas.username"})) {
    return fail(Fault::Invalid,
                "a login with a password needs sasl.mechanism: PLAIN, SCRAM-SHA-256 or "
                "SCRAM-SHA-512");
  }
  return "GSSAPI";  // The default of both clients.
}

Result<> resolve_password(const std::string& mechanism, PropertyTable& table,
                          ConnectionSettings& settings) {
  const net::SaslCredentials credentials{table.take_value({"sasl.username", "jaas.username"}),
                                         table.take_value({"sasl.password", "jaas.password"})};
  if (credentials.username.empty() || credentials.password.empty()) {
    return fail(Fault::Invalid,
                "SASL {} needs sasl.username and sasl.password, or a username and a password in "
                "sasl.jaas.config",
                mechanism);
  }
  settings.librdkafka["sasl.username"] = credentials.username;
  settings.librdkafka["sasl.password"] = credentials.password;
  if (mechanism == "PLAIN") {
    settings.sasl = net::plain_login(credentials);
    return {};
  }
  settings.sasl = net::scram_login(
      {.hash = mechanism.ends_with("256") ? net::ScramHash::Sha256 : net::ScramHash::Sha512,
       .credentials = credentials,
       .delegation_token = ascii_lower(table.take_value({"jaas.tokenauth"})) == "true"});
  return {};
}

Result<> resolve_kerberos(PropertyTable& table, ConnectionSettings& settings) {
  settings.librdkafka_only = "only librdkafka speaks the SASL mechanism GSSAPI";
  const auto keytab = table.take_set({"sasl.kerberos.keytab", "jaas.keyTab"});
  if (keytab) settings.librdkafka["sasl.kerberos.keytab"] = path_of(*keytab);
  if (const auto principal = table.take_set({"sasl.kerberos.principal", "jaas.principal"})) {
    settings.librdkafka["sasl.kerberos.principal"] = principal->value;
  }
  if (const auto service = table.take_set({"sasl.kerberos.service.name", "jaas.serviceName"})) {
    settings.librdkafka["sasl.kerberos.service.name"] = service->value;
  }
  // Java's value is the path of kinit, and librdkafka's a whole command line.
  const auto command = table.take_set({"sasl.kerberos.kinit.cmd"});
  const bool own_command = command && !command->value.ends_with("kinit");
  if (own_command) SLUICE_TRY(pass_on(*command, settings));
  for (const Property& property : table.take_all("sasl.kerberos.")) {
    SLUICE_TRY(pass_on(property, settings));
  }
  // With no keytab there is nothing to run kinit on, and the ticket cache is used as it is.
  if (!keytab && !own_command) settings.librdkafka["sasl.kerberos.min.time.before.relogin"] = "0";
  return {};
}

}  // namespace

Result<> resolve_sasl(PropertyTable& table, ConnectionSettings& settings) {
  table = SLUICE_TRY(with_jaas_options(table.take_all("")));
  const std::string mechanism = SLUICE_TRY(choose_mechanism(table));
  settings.librdkafka["sasl.mechanism"] = mechanism;
  SLUICE_TRY(mechanism == "GSSAPI"        ? resolve_kerberos(table, settings)
             : mechanism == "OAUTHBEARER" ? resolve_oauth(table, settings)
                                          : resolve_password(mechanism, table, settings));
  table.take_all("jaas.");
  return {};
}

}  // namespace sluice::client
