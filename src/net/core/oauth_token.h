#pragma once

// OAuth tokens: where they come from, and how long they are kept.

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

#include "base/core/timestamp.h"
#include "net/core/oauth.h"

namespace sluice::net {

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
