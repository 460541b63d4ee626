#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/core/tls.h"

namespace sluice::net {
class TokenCache;
}  // namespace sluice::net

namespace sluice::registry {

/// How to reach a Schema Registry, checked, and with every key store read. Empty members were not
/// given. Any number of threads may read it. It holds secrets: never print it.
struct RegistrySettings {
  /// Servers of one registry, with no login in them and no slash at the end. These may be shown.
  std::vector<std::string> urls;

  /// The login is the first of these three that is set.
  std::shared_ptr<const net::TokenCache> oauth;
  std::string bearer_token;
  std::string username;
  std::string password;

  /// Confluent Cloud wants these beside a token.
  std::string logical_cluster;
  std::string identity_pool;

  net::TlsSettings tls;
  /// An HTTP proxy's URL. With none, the environment decides.
  std::string proxy;
};

}  // namespace sluice::registry
