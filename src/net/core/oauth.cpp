#include "net/core/oauth.h"

#include <algorithm>

#include "base/core/ascii.h"
#include "net/core/oauth_token.h"

namespace sluice::net {
namespace {

constexpr char separator = '\x01';

class OAuthExchange final : public SaslExchange {
 public:
  OAuthExchange(std::string token, std::string extensions)
      : token_(std::move(token)), extensions_(std::move(extensions)) {}

  std::string first() override {
    return formatted("n,,{0}auth=Bearer {1}{0}{2}{0}", separator, token_, extensions_);
  }

  /// Any answer is a refusal. The server says so outright once that is acknowledged.
  Result<std::optional<std::string>> next(Bytes answer) override {
    if (refused_) return fail(Fault::Denied, "the token was refused");
    if (answer.empty()) return std::nullopt;
    refused_ = true;
    return std::string(1, separator);
  }

  [[nodiscard]] std::string_view secret() const override { return token_; }

 private:
  std::string token_;
  std::string extensions_;
  bool refused_ = false;
};

class OAuthLogin final : public SaslLogin {
 public:
  OAuthLogin(auto source, std::string extensions)
      : tokens_(std::move(source)), extensions_(std::move(extensions)) {}

  [[nodiscard]] std::string_view mechanism() const override { return "OAUTHBEARER"; }

  [[nodiscard]] Result<std::unique_ptr<SaslExchange>> begin(
      const CancelSignal& cancel, std::chrono::milliseconds timeout) const override {
    std::string token = SLUICE_TRY(tokens_.current(cancel, timeout));
    return std::make_unique<OAuthExchange>(std::move(token), extensions_);
  }

 private:
  TokenCache tokens_;
  std::string extensions_;
};

Result<std::shared_ptr<const SaslLogin>> make_login(auto source,
                                                    const OAuthExtensions& extensions) {
  std::string encoded;
  for (const auto& [name, value] : extensions) {
    if (name.empty() || name == "auth" || value.contains(separator) ||
        !std::ranges::all_of(name, is_letter)) {
      return fail(Fault::Invalid,
                  "an OAuth extension is NAME=VALUE, with a name of letters only "
                  "that is not \"auth\"");
    }
    encoded += formatted("{}={}{}", name, value, separator);
  }
  return std::make_shared<OAuthLogin>(std::move(source), std::move(encoded));
}

}  // namespace

Result<std::shared_ptr<const SaslLogin>> oauth_login(TokenEndpoint endpoint,
                                                     const OAuthExtensions& extensions) {
  return make_login(std::move(endpoint), extensions);
}

Result<std::shared_ptr<const SaslLogin>> oauth_login(UnsecuredToken token,
                                                     const OAuthExtensions& extensions) {
  return make_login([claims = std::move(token)](const auto&...) { return make_token(claims); },
                    extensions);
}

}  // namespace sluice::net
