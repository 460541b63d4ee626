#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kafka/client/properties.h"
#include "kafka/client/source.h"
#include "net/core/address.h"
#include "net/core/registry_settings.h"
#include "sluice/result.h"

namespace sluice::net {
class SaslLogin;
}  // namespace sluice::net

namespace sluice::client {

/// How to reach one cluster, checked, and with every key store read. Copies share the TLS context
/// and the login's token. Any number of threads may read it. It holds secrets: never print it.
struct ConnectionSettings {
  /// Never empty.
  std::vector<net::Address> bootstrap;
  std::string client_id = "sluice";
  /// Null for plain text.
  std::shared_ptr<const net::TlsContext> tls;
  /// Null for no login.
  std::shared_ptr<const net::SaslLogin> sasl;

  /// The same connection as librdkafka properties, with `bootstrap.servers` and `client.id`, and
  /// the user's tuning. librdkafka takes each of them. Those that would change which records a
  /// read sees, or make it commit (`group.id`, `auto.offset.reset`, ...), are left out.
  std::map<std::string, std::string> librdkafka;
  /// Why the direct fetcher cannot make this connection, as a phrase such as "only librdkafka
  /// speaks the SASL mechanism GSSAPI". When set, `tls` and `sasl` are not to be used.
  std::optional<std::string> librdkafka_only;

  /// The user's `isolation.level`: the default of `--isolation`.
  std::optional<Isolation> isolation;
  net::RegistrySettings registry;
};

/// Checks Java and librdkafka properties, of which later ones win, and reads the files that they
/// name. With no `bootstrap.servers` the broker is localhost:9092. It connects to nothing.
Result<ConnectionSettings> resolve_settings(std::span<const Property> properties);

}  // namespace sluice::client
