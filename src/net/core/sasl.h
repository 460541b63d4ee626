#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"
#include "net/core/cancel_signal.h"
#include "sluice/result.h"

namespace sluice::net {

/// The client's side of one login. It only makes and checks messages; the caller carries them.
class SaslExchange {
 public:
  virtual ~SaslExchange() = default;

  /// The message that opens the login.
  virtual std::string first() = 0;

  /// The reply to the server's message, or nothing when the login is complete. Fails as `Denied`.
  virtual Result<std::optional<std::string>> next(Bytes answer) = 0;

  /// The password or token, so that the caller can keep it out of what it shows.
  [[nodiscard]] virtual std::string_view secret() const = 0;
};

/// A mechanism and its credentials. Any number of threads may share one.
class SaslLogin {
 public:
  virtual ~SaslLogin() = default;

  /// As Kafka names it, such as "SCRAM-SHA-512".
  [[nodiscard]] virtual std::string_view mechanism() const = 0;

  /// Starts a login. It waits only when a token has to be fetched.
  [[nodiscard]] virtual Result<std::unique_ptr<SaslExchange>> begin(
      const CancelSignal& cancel, std::chrono::milliseconds timeout) const = 0;
};

struct SaslCredentials {
  std::string username;
  std::string password;
};

/// PLAIN (RFC 4616).
std::shared_ptr<const SaslLogin> plain_login(SaslCredentials credentials);

enum class ScramHash { Sha256, Sha512 };

struct ScramSettings {
  ScramHash hash = ScramHash::Sha256;
  SaslCredentials credentials;
  /// The credentials are a delegation token's id and HMAC.
  bool delegation_token = false;
};

/// SCRAM (RFC 5802), which also makes the server prove that it knows the password.
std::shared_ptr<const SaslLogin> scram_login(ScramSettings settings);

/// One SCRAM login with a given nonce, which must be fresh and unguessable.
std::unique_ptr<SaslExchange> scram_exchange(ScramSettings settings, std::string nonce);

/// Has Cyrus SASL, through which librdkafka speaks Kerberos, take its plug-ins from beside itself
/// and not from where it was built. $SASL_PATH wins. Call it before any thread starts.
void find_sasl_plugins();

}  // namespace sluice::net
