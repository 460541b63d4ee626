#pragma once

// The sources of tokens behind `oauth_login`.

#include <chrono>
#include <string>

#include "net/oauth.h"

namespace sluice::net {

struct Token {
  std::string value;
  /// From now.
  std::chrono::seconds lifetime{};
};

Token make_token(const UnsecuredToken& settings);

Result<Token> fetch_token(const TokenEndpoint& endpoint, const CancelSignal& cancel,
                          std::chrono::milliseconds timeout);

}  // namespace sluice::net
