#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/core/timestamp.h"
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

struct OAuthToken {
  std::string value;
  /// How much longer it is valid.
  std::chrono::seconds lifetime{};
};

OAuthToken make_token(const UnsecuredToken& settings);

Result<OAuthToken> fetch_token(const TokenEndpoint& endpoint, const CancelSignal& cancel,
                               std::chrono::milliseconds timeout);

/// Keeps a token until four fifths of its life have passed. Any number of threads may ask at once.
class TokenCache {
 public:
  using Source = std::function<Result<OAuthToken>(const CancelSignal&, std::chrono::milliseconds)>;

  explicit TokenCache(Source source) : source_(std::move(source)) {}
  explicit TokenCache(TokenEndpoint endpoint);

  /// `refused` is a token that a server would not take, and is replaced if it is the one kept.
  Result<std::string> current(const CancelSignal& cancel, std::chrono::milliseconds timeout,
                              std::string_view refused = {}) const;

 private:
  Source source_;
  mutable std::mutex mutex_;
  mutable std::string token_;
  mutable Clock::time_point renew_at_;
  mutable Clock::time_point expires_at_;
};

}  // namespace sluice::net
