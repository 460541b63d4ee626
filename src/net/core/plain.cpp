#include "net/core/sasl.h"

namespace sluice::net {
namespace {

class PlainExchange final : public SaslExchange {
 public:
  explicit PlainExchange(SaslCredentials credentials) : credentials_(std::move(credentials)) {}

  std::string first() override {
    return '\0' + credentials_.username + '\0' + credentials_.password;
  }
  Result<std::optional<std::string>> next(Bytes /*answer*/) override { return std::nullopt; }
  [[nodiscard]] std::string_view secret() const override { return credentials_.password; }

 private:
  SaslCredentials credentials_;
};

class PlainLogin final : public SaslLogin {
 public:
  explicit PlainLogin(SaslCredentials credentials) : credentials_(std::move(credentials)) {}

  [[nodiscard]] std::string_view mechanism() const override { return "PLAIN"; }
  [[nodiscard]] Result<std::unique_ptr<SaslExchange>> begin(
      const CancelSignal& /*cancel*/, std::chrono::milliseconds /*timeout*/) const override {
    return std::make_unique<PlainExchange>(credentials_);
  }

 private:
  SaslCredentials credentials_;
};

}  // namespace

std::shared_ptr<const SaslLogin> plain_login(SaslCredentials credentials) {
  return std::make_shared<PlainLogin>(std::move(credentials));
}

}  // namespace sluice::net
