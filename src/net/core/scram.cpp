#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "base/core/base64.h"
#include "base/core/strings.h"
#include "net/core/openssl.h"
#include "net/core/sasl.h"

namespace sluice::net {
namespace {

/// Fewer would make the proof cheap to crack. More would let a server stall the client.
constexpr int least_iterations = 4096;
constexpr int most_iterations = 1'000'000;

/// The value of "name=value" in a SCRAM message, or empty.
std::string_view attribute(Bytes message, char name) {
  for (const std::string_view piece : split(message, ',')) {
    if (piece.size() >= 2 && piece[0] == name && piece[1] == '=') return piece.substr(2);
  }
  return {};
}

std::string escaped_name(std::string_view name) {
  std::string out;
  for (const char c : name) out += c == '=' ? "=3D" : c == ',' ? "=2C" : std::string(1, c);
  return out;
}

/// Kafka hashes the password as it is, without SASLprep, so this does too.
class ScramExchange final : public SaslExchange {
 public:
  ScramExchange(ScramSettings settings, std::string nonce)
      : settings_(std::move(settings)),
        hash_(settings_.hash == ScramHash::Sha256 ? EVP_sha256() : EVP_sha512()),
        nonce_(std::move(nonce)),
        opening_(formatted("n={},r={}{}", escaped_name(settings_.credentials.username), nonce_,
                           settings_.delegation_token ? ",tokenauth=true" : "")) {}

  std::string first() override { return "n,," + opening_; }

  Result<std::optional<std::string>> next(Bytes answer) override {
    if (server_signature_.empty()) return prove(answer);
    if (!attribute(answer, 'e').empty()) {
      return fail(Fault::Denied, "the user name or password is wrong");
    }
    if (base64_decode(attribute(answer, 'v')) != server_signature_) {
      return fail(Fault::Denied, "the server could not prove that it knows the password");
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string_view secret() const override { return settings_.credentials.password; }

 private:
  Result<std::optional<std::string>> prove(Bytes challenge) {
    const std::string_view nonce = attribute(challenge, 'r');
    const auto salt = base64_decode(attribute(challenge, 's'));
    const auto iterations = parse_integer<int>(attribute(challenge, 'i'));
    if (!nonce.starts_with(nonce_) || !salt || salt->empty() || !iterations ||
        challenge.starts_with("m=")) {
      return fail(Fault::Denied, "the server's SCRAM challenge is malformed");
    }
    if (*iterations < least_iterations || *iterations > most_iterations) {
      return fail(Fault::Denied, "the server asks for {} SCRAM iterations, outside {} to {}",
                  *iterations, least_iterations, most_iterations);
    }
    const std::string& password = settings_.credentials.password;
    std::string salted = blank();
    PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), unsigned_data(*salt),
                      static_cast<int>(salt->size()), *iterations, hash_,
                      static_cast<int>(salted.size()), writable_data(salted));

    const std::string reply = formatted("c=biws,r={}", nonce);
    const std::string transcript = formatted("{},{},{}", opening_, challenge, reply);
    std::string proof = hmac(salted, "Client Key");
    const std::string signature = hmac(digest(hash_, proof), transcript);
    for (std::size_t at = 0; at < proof.size(); ++at) {
      proof[at] = static_cast<char>(proof[at] ^ signature[at]);
    }
    server_signature_ = hmac(hmac(salted, "Server Key"), transcript);
    return reply + ",p=" + base64_encode(proof);
  }

  [[nodiscard]] std::string blank() const {
    return std::string(static_cast<std::size_t>(EVP_MD_get_size(hash_)), '\0');
  }

  [[nodiscard]] std::string hmac(const std::string& key, Bytes message) const {
    std::string out = blank();
    HMAC(hash_, key.data(), static_cast<int>(key.size()), unsigned_data(message), message.size(),
         writable_data(out), nullptr);
    return out;
  }

  ScramSettings settings_;
  const EVP_MD* hash_;
  std::string nonce_;
  std::string opening_;
  std::string server_signature_;
};

class ScramLogin final : public SaslLogin {
 public:
  explicit ScramLogin(ScramSettings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] std::string_view mechanism() const override {
    return settings_.hash == ScramHash::Sha256 ? "SCRAM-SHA-256" : "SCRAM-SHA-512";
  }

  [[nodiscard]] Result<std::unique_ptr<SaslExchange>> begin(
      const CancelSignal& /*cancel*/, std::chrono::milliseconds /*timeout*/) const override {
    std::string random(24, '\0');
    if (RAND_bytes(writable_data(random), static_cast<int>(random.size())) != 1) {
      return fail(Fault::Io, "cannot get random bytes: {}", openssl_reason());
    }
    return scram_exchange(settings_, base64_encode(random, Base64::Url));
  }

 private:
  ScramSettings settings_;
};

}  // namespace

std::shared_ptr<const SaslLogin> scram_login(ScramSettings settings) {
  return std::make_shared<ScramLogin>(std::move(settings));
}

std::unique_ptr<SaslExchange> scram_exchange(ScramSettings settings, std::string nonce) {
  return std::make_unique<ScramExchange>(std::move(settings), std::move(nonce));
}

}  // namespace sluice::net
