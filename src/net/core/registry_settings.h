#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/core/tls.h"

namespace sluice::net {

class TokenCache;

/// How to reach a Schema Registry, checked, and with every key store read. Empty members were not
/// given. Any number of threads may read it. It holds secrets: never print it.
struct RegistrySettings {
  /// Servers of one registry, with no login in them and no slash at the end. These may be shown.
  std::vector<std::string> urls;

  /// The login is the first that is set of `oauth`, `bearer_token` and `username`.
  std::shared_ptr<const TokenCache> oauth;
  std::string bearer_token;
  std::string username;
  std::string password;

  /// Confluent Cloud wants these beside a token.
  std::string logical_cluster;
  std::string identity_pool;

  TlsSettings tls;
  /// An HTTP proxy's URL. With none, the environment decides.
  std::string proxy;
};

}  // namespace sluice::net
