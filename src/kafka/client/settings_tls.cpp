#include <filesystem>

#include "base/core/text_file.h"
#include "kafka/client/settings_parts.h"

namespace sluice::client {
namespace {

bool names_file(const Property& property) { return property.name.ends_with(".location"); }

Result<net::KeyStore> read_store(const Property& property, const net::StorePasswords& passwords) {
  // A key pasted where its path belongs must not come back in "cannot read ...".
  const bool pasted = !names_file(property) || property.value.contains("-----BEGIN");
  return (pasted ? property.value : read_file(path_of(property)))
      .and_then([&](Bytes content) { return net::read_key_store(content, passwords); })
      .transform_error([&](const Error& error) { return blame(property, error); });
}

Result<net::Identity> read_identity(PropertyTable& table) {
  // A key store holds a certificate and a key, so it competes with the properties for each of
  // them. The later property wins.
  const auto certificate =
      PropertyTable(table).take_set({"ssl.keystore.location", "ssl.keystore.certificate.chain",
                                     "ssl.certificate.location", "ssl.certificate.pem"});
  const auto key = table.take_set(
      {"ssl.keystore.location", "ssl.keystore.key", "ssl.key.location", "ssl.key.pem"});
  net::StorePasswords passwords{.store = table.take_value({"ssl.keystore.password"})};
  const auto key_password = table.take_set({"ssl.key.password"});
  passwords.key = key_password ? key_password->value : passwords.store;
  if (passwords.store.empty()) passwords.store = *passwords.key;
  if (!key && !certificate) return net::Identity();

  // One file may hold the certificate and the key, and a pipe can be read only once.
  const Property& first = key ? *key : *certificate;
  net::KeyStore store = SLUICE_TRY(read_store(first, passwords));
  if (certificate && certificate->value != first.value) {
    store.certificates = SLUICE_TRY(read_store(*certificate, {passwords.store})).certificates;
  }
  const std::string scope = first.name.substr(0, first.name.find("ssl."));
  if (!key && store.keys.empty())
    return refuse(first, "needs its key: set " + scope + "ssl.key.location");
  if (!certificate && store.certificates.empty()) {
    return refuse(first, "needs its certificate: set " + scope + "ssl.certificate.location");
  }
  return net::client_identity(store).transform_error(
      [&](const Error& error) { return blame(first, error); });
}

Result<> read_checks(PropertyTable& table, net::TlsSettings& tls) {
  if (const auto verify = table.take_set({"enable.ssl.certificate.verification"})) {
    tls.verify_certificate = SLUICE_TRY(to_bool(*verify));
  }
  if (const auto algorithm = table.take({"ssl.endpoint.identification.algorithm"})) {
    // Java switches the check off with an empty value.
    tls.verify_host = !algorithm->value.empty() && algorithm->value != "\"\"" &&
                      SLUICE_TRY(choose(*algorithm, {"https", "none"})) == "https";
  }
  const std::string versions = table.take_value({"ssl.enabled.protocols"});
  tls.require_tls13 = versions.contains("TLSv1.3") && !versions.contains("TLSv1.2");
  tls.choose_ciphers(table.take_value({"ssl.cipher.suites"}));
  tls.curves = table.take_value({"ssl.curves.list"});
  tls.signature_algorithms = table.take_value({"ssl.sigalgs.list"});
  return {};
}

void tell_librdkafka(const net::TlsSettings& tls, ConnectionSettings& settings) {
  set_for_librdkafka(
      {{"ssl.ca.pem", tls.trust.pem},
       {"ssl.ca.location", tls.trust.location},
       {"ssl.certificate.pem", tls.identity.chain},
       {"ssl.key.pem", tls.identity.key},
       {"enable.ssl.certificate.verification", tls.verify_certificate ? "true" : "false"},
       {"ssl.endpoint.identification.algorithm", tls.verify_host ? "https" : "none"},
       {"ssl.cipher.suites", tls.ciphers},
       {"ssl.curves.list", tls.curves},
       {"ssl.sigalgs.list", tls.signature_algorithms}},
      settings);
}

}  // namespace

Result<net::Trust> read_trust(const Property& property, const std::string& password) {
  if (property.value == "probe") return net::system_trust();
  if (std::error_code ignored; std::filesystem::is_directory(path_of(property), ignored)) {
    return net::Trust{.location = path_of(property)};
  }
  auto pem = net::trusted_certificates(SLUICE_TRY(read_store(property, {password})));
  if (!pem) return fail(blame(property, pem.error()));
  return net::Trust{.pem = *std::move(pem)};
}

Result<net::TlsSettings> read_tls(PropertyTable& table) {
  if (const auto factory = table.take_set({"ssl.engine.factory.class"});
      factory && !factory->value.ends_with(".DefaultSslEngineFactory")) {
    return refuse(*factory, "names Java code, which cannot run here");
  }
  net::TlsSettings tls{.trust = net::system_trust()};
  if (const auto trust = table.take_set({"ssl.ca.location", "ssl.ca.pem", "ssl.truststore.location",
                                         "ssl.truststore.certificates"})) {
    tls.trust = SLUICE_TRY(read_trust(*trust, table.take_value({"ssl.truststore.password"})));
  }
  tls.identity = SLUICE_TRY(read_identity(table));
  SLUICE_TRY(read_checks(table, tls));
  return tls;
}

Result<> resolve_tls(PropertyTable& table, ConnectionSettings& settings) {
  const net::TlsSettings tls = SLUICE_TRY(read_tls(table));
  settings.tls = SLUICE_TRY(net::TlsContext::make(tls));
  tell_librdkafka(tls, settings);

  for (const auto* name :
       {"ssl.crl.location", "ssl.engine.location", "ssl.engine.id", "ssl.providers"}) {
    auto property = table.take_set({name});
    if (!property) continue;
    if (names_file(*property)) property->value = path_of(*property);
    SLUICE_TRY(pass_on(*property, settings));
    settings.librdkafka_only = formatted("only librdkafka applies {}", name);
  }
  return {};
}

}  // namespace sluice::client
