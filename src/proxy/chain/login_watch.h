#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "sluice/bytes.h"
#include "sluice/proxy/connection.h"

namespace sluice::proxy {

/// The name in an OAUTHBEARER token, if it shows one.
using TokenReader = std::function<std::optional<std::string>(std::string_view token)>;

/// Follows the SASL logins of one connection, as the broker sees and answers them, to learn who the
/// client is. It keeps no password or token.
class LoginWatch {
 public:
  /// `read_token` may be empty, and has to outlive the watch.
  explicit LoginWatch(const TokenReader& read_token) : read_token_(read_token) {}

  /// Whether the watch can tell when a login with `mechanism` ends.
  static bool follows(std::string_view mechanism);

  /// The broker has accepted a handshake. It may do so again, to renew a session.
  void begin(std::string mechanism);

  /// A token goes to the broker.
  void sent(Bytes token);

  /// The broker's answer to the last token. `accepted` says that it had no error code.
  void answered(bool accepted, Bytes token);

  /// True between `begin` and the last answer, and never for a mechanism that the watch cannot
  /// follow.
  [[nodiscard]] bool under_way() const { return under_way_; }

  /// Whether some login has ended, well or not. From then on, `principal` is all that counts.
  [[nodiscard]] bool decided() const { return decided_; }

  /// None after a failure, or a login that does not show its name.
  [[nodiscard]] const std::optional<Principal>& principal() const { return principal_; }

 private:
  const TokenReader& read_token_;
  std::string mechanism_;
  unsigned round_ = 0;
  std::optional<std::string> claimed_;
  bool under_way_ = false;
  bool decided_ = false;
  std::optional<Principal> principal_;
};

}  // namespace sluice::proxy
