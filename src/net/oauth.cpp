#include "net/oauth.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <mutex>

#include "net/oauth_token.h"

namespace sluice::net {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

using TokenSource = std::function<Result<Token>(const CancelSignal&, std::chrono::milliseconds)>;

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
  OAuthLogin(TokenSource source, std::string extensions)
      : source_(std::move(source)), extensions_(std::move(extensions)) {}

  [[nodiscard]] std::string_view mechanism() const override { return "OAUTHBEARER"; }

  [[nodiscard]] Result<std::unique_ptr<SaslExchange>> begin(
      const CancelSignal& cancel, std::chrono::milliseconds timeout) const override {
    std::string token = SLUICE_TRY(current_token(cancel, timeout));
    return std::make_unique<OAuthExchange>(std::move(token), extensions_);
  }

 private:
  Result<std::string> current_token(const CancelSignal& cancel,
                                    std::chrono::milliseconds timeout) const {
    // One thread asks the endpoint. The others wait for its token, and can still be cancelled.
    const auto start = Clock::now();
    std::unique_lock lock(mutex_, std::defer_lock);
    while (!lock.try_lock()) {
      SLUICE_TRY(cancel.wait({}, 2ms));
      if (Clock::now() - start > timeout) {
        return fail(Fault::Unavailable, "the OAuth token endpoint does not answer");
      }
    }
    const auto now = Clock::now();
    if (now < renew_at_) return token_;
    auto fresh = source_(cancel, timeout);
    if (!fresh) {
      // A token that is due for renewal still bridges an outage of the provider.
      if (fresh.error().fault == Fault::Unavailable && Clock::now() < expires_at_) return token_;
      return fail(fresh.error());
    }
    token_ = std::move(fresh->value);
    expires_at_ = now + fresh->lifetime;
    renew_at_ = now + (expires_at_ - now) * 4 / 5;
    return token_;
  }

  TokenSource source_;
  std::string extensions_;
  mutable std::mutex mutex_;
  mutable std::string token_;
  mutable Clock::time_point renew_at_;
  mutable Clock::time_point expires_at_;
};

Result<std::shared_ptr<const SaslLogin>> make_login(TokenSource source,
                                                    const OAuthExtensions& extensions) {
  std::string encoded;
  for (const auto& [name, value] : extensions) {
    if (name.empty() || name == "auth" || value.contains(separator) ||
        !std::ranges::all_of(name, [](unsigned char c) { return std::isalpha(c) != 0; })) {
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
  return make_login(std::bind_front(fetch_token, std::move(endpoint)), extensions);
}

Result<std::shared_ptr<const SaslLogin>> oauth_login(UnsecuredToken token,
                                                     const OAuthExtensions& extensions) {
  return make_login([claims = std::move(token)](const auto&...) { return make_token(claims); },
                    extensions);
}

}  // namespace sluice::net
