#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "net/core/sasl.h"
#include "net/core/tls.h"

namespace sluice::net {

/// Tokens from an identity provider, by the client credentials grant (RFC 6749, 4.4).
struct TokenEndpoint {
  std::string url;
  SaslCredentials client;
  std::string scope;
  Trust trust;
};

/// Unsigned tokens made on the spot, which only development brokers take.
struct UnsecuredToken {
  std::map<std::string, std::string> text_claims;
  std::map<std::string, double> number_claims;
  std::map<std::string, std::vector<std::string>> list_claims;
  std::chrono::seconds lifetime{3600};
};

/// Sent beside the token, such as a cloud's cluster id.
using OAuthExtensions = std::map<std::string, std::string>;

/// OAUTHBEARER (RFC 7628). All logins share one token, until four fifths of its life have passed.
Result<std::shared_ptr<const SaslLogin>> oauth_login(TokenEndpoint endpoint,
                                                     const OAuthExtensions& extensions);
Result<std::shared_ptr<const SaslLogin>> oauth_login(UnsecuredToken token,
                                                     const OAuthExtensions& extensions);

}  // namespace sluice::net
