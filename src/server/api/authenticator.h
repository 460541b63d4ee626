#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "access/rights.h"
#include "base/core/timestamp.h"
#include "net/http/exchange.h"
#include "server/api/problem.h"
#include "server/api/setup.h"
#include "server/api/throttle.h"
#include "server/store/accounts_secrets.h"
#include "server/store/store.h"

namespace sluice::server {

/// Who a request is from. It holds secrets: never print it.
struct Caller {
  /// "anonymous" on a server with no users. No user can have that name.
  std::string name;
  /// session, token, proxy or anonymous.
  std::string via;
  std::vector<std::string> roles;
  access::Rights rights;
  /// When the session or the token ends.
  std::optional<Timestamp> expires;
  /// What `X-CSRF-Token` has to be, for a session or a user named by a proxy.
  std::optional<std::string> csrf;
  /// The session's id, or empty.
  std::string session;
};

/// The caller, nothing when nobody is signed in, or why the request is refused.
using AuthResult = std::expected<std::optional<Caller>, Problem>;

/// Tells who a request is from: by a token, a trusted proxy's header or a session cookie, or as
/// anonymous on a loopback server with no users. Any thread may use it. It borrows the store.
class Authenticator {
 public:
  /// `loopback` says whether the server listens only on loopback. If it does not, and there is no
  /// way to sign in, this fails.
  static Result<std::unique_ptr<Authenticator>> open(store::Store& store, const Setup& setup,
                                                     bool loopback);

  /// Checks `Host`, `Origin`, the credentials and, for any method but GET and HEAD, the CSRF token.
  /// Nothing for a request that shows no credentials, or only a session that has ended. It always
  /// asks the store and changes nothing, so a running read calls it again to see if its reader is
  /// still let in. It takes well under a millisecond, and never waits for a writer.
  [[nodiscard]] AuthResult identify(const http::HttpServerRequest& request,
                                    const Setup& setup) const;

  /// Whose session has this id. Nothing once it has ended.
  [[nodiscard]] AuthResult by_session(std::string_view id, const Setup& setup) const;

  /// Every check of a password has to go through this.
  [[nodiscard]] Throttle& throttle() { return throttle_; }

 private:
  Authenticator(store::Store& store, bool loopback) : store_(store), loopback_(loopback) {}

  [[nodiscard]] AuthResult by_credentials(const http::HttpServerRequest& request,
                                          const Setup& setup) const;
  [[nodiscard]] AuthResult by_token(std::string_view token, const Setup& setup) const;
  [[nodiscard]] AuthResult by_proxy(const http::HttpServerRequest& request,
                                    const Setup& setup) const;
  [[nodiscard]] AuthResult if_no_users(const http::HttpServerRequest& request,
                                       const Setup& setup) const;

  store::Store& store_;
  const bool loopback_;
  const std::string proxy_csrf_key_ = store::random_secret();
  Throttle throttle_;
};

}  // namespace sluice::server
