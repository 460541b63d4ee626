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
#include "server/store/store.h"

namespace sluice::server {

class Throttle;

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

/// Signing in, and telling who a request is from. Any number of threads may use it.
class Authenticator {
 public:
  /// `loopback` says whether the server listens only there. It is refused when it listens anywhere
  /// else and there is no way to sign in.
  static Result<std::unique_ptr<Authenticator>> open(store::Store& store, const Setup& setup,
                                                     bool loopback);
  ~Authenticator();

  /// Checks `Host`, `Origin`, the credentials and, for any method but GET and HEAD, the CSRF token.
  /// Nothing for a request that shows no credentials, or only a session that has ended. It always
  /// asks the store and changes nothing, so a running read calls it again to see if its reader is
  /// still let in. It takes well under a millisecond, and never waits for a writer.
  [[nodiscard]] std::expected<std::optional<Caller>, Problem> identify(
      const http::HttpServerRequest& request, const Setup& setup) const;

  /// Whose session has this id. Nothing once it has ended.
  [[nodiscard]] std::expected<std::optional<Caller>, Problem> holder_of(std::string_view session,
                                                                        const Setup& setup) const;

  /// For every check of a password.
  [[nodiscard]] Throttle& throttle() const;

 private:
  class State;
  explicit Authenticator(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace sluice::server
