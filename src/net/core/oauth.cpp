#include "net/core/oauth.h"

#include <simdjson.h>

#include <algorithm>

#include "base/core/ascii.h"
#include "base/core/base64.h"
#include "base/core/strings.h"
#include "net/core/http.h"

namespace sluice::net {
namespace {

using std::chrono::seconds;

/// For a token that does not say how long it lasts.
constexpr seconds assumed_lifetime{60};
constexpr seconds longest_lifetime = std::chrono::days(1);

std::int64_t epoch_seconds() { return current_time() / 1000; }

std::string json_string(std::string_view text) {
  simdjson::builder::string_builder out;
  out.escape_and_append_with_quotes(text);
  return std::string(out.view().value_unsafe());
}

/// A member of a JSON object: a string's text, any other value's JSON, or else empty.
std::string member(const std::string& json, std::string_view name) {
  simdjson::dom::parser parser;
  simdjson::dom::element value;
  if (parser.parse(json)[name].get(value) != simdjson::SUCCESS) return {};
  if (value.is_null()) return {};
  return value.is_string() ? std::string(value.get_string().value_unsafe())
                           : simdjson::to_string(value);
}

/// The shorter of the response's `expires_in` and, if the token is a JWT, the time to its `exp`.
seconds lifetime_of(const std::string& response, std::string_view token) {
  auto left = parse_integer<std::int64_t>(member(response, "expires_in"));
  if (const auto parts = split(token, '.'); parts.size() == 3) {
    const auto end =
        parse_integer<std::int64_t>(member(base64_decode(parts[1]).value_or(""), "exp"));
    if (end && *end > 0) left = std::min(left.value_or(*end), *end - epoch_seconds());
  }
  return left ? std::clamp(seconds(*left), seconds(0), longest_lifetime) : assumed_lifetime;
}

/// The provider's error code. Its free text is left out, because it may repeat the request.
std::string refusal_code(const std::string& response) {
  const std::string code = member(response, "error");
  for (const std::string_view known :
       {"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client",
        "unsupported_grant_type", "invalid_scope", "access_denied"}) {
    if (code == known) return ", " + code;
  }
  return {};
}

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

OAuthToken make_token(const UnsecuredToken& settings) {
  const std::int64_t now = epoch_seconds();
  std::string claims = formatted(R"({{"iat":{},"exp":{})", now, now + settings.lifetime.count());
  for (const auto& [name, text] : settings.text_claims) {
    claims += formatted(",{}:{}", json_string(name), json_string(text));
  }
  for (const auto& [name, number] : settings.number_claims) {
    claims += formatted(",{}:{}", json_string(name), number);
  }
  for (auto [name, list] : settings.list_claims) {
    std::ranges::transform(list, list.begin(), json_string);
    claims += formatted(",{}:[{}]", json_string(name), join(list, ","));
  }
  return {formatted("{}.{}.", base64_encode(R"({"alg":"none"})", Base64::Url),
                    base64_encode(claims + "}", Base64::Url)),
          settings.lifetime};
}

Result<OAuthToken> fetch_token(const TokenEndpoint& endpoint, const CancelSignal& cancel,
                               std::chrono::milliseconds timeout) {
  HttpRequest request{
      .url = endpoint.url,
      .headers = {"Accept: application/json",
                  "Authorization: Basic " +
                      base64_encode(endpoint.client.username + ":" + endpoint.client.password)},
      .form = "grant_type=client_credentials"};
  if (!endpoint.scope.empty()) *request.form += "&scope=" + url_encode(endpoint.scope);
  const auto response = HttpClient({.trust = endpoint.trust}).send(request, cancel, timeout);
  if (!response) return fail(response.error().within("the OAuth token endpoint"));
  const long status = response->status;
  if (status >= 500 || status == 408 || status == 429) {
    return fail(Fault::Unavailable, "the OAuth token endpoint answered HTTP {}", status);
  }
  if (status != 200) {
    return fail(Fault::Denied,
                "the OAuth token endpoint refused the login (HTTP {}{}); check its URL, and the "
                "client's id, secret and scope",
                status, refusal_code(response->body));
  }
  std::string token = member(response->body, "access_token");
  if (token.empty() || std::ranges::any_of(token, [](unsigned char c) { return c <= ' '; })) {
    return fail(Fault::Denied, "the OAuth token endpoint's answer holds no access_token");
  }
  const seconds lifetime = lifetime_of(response->body, token);
  return OAuthToken{std::move(token), lifetime};
}

TokenCache::TokenCache(TokenEndpoint endpoint)
    : source_(std::bind_front(fetch_token, std::move(endpoint))) {}

Result<std::string> TokenCache::current(const CancelSignal& cancel,
                                        std::chrono::milliseconds timeout,
                                        std::string_view refused) const {
  // One thread asks the endpoint. The others wait for its token, and can still be cancelled.
  const auto start = Clock::now();
  std::unique_lock lock(mutex_, std::defer_lock);
  while (!lock.try_lock()) {
    SLUICE_TRY(cancel.wait({}, std::chrono::milliseconds(2)));
    if (Clock::now() - start > timeout) {
      return fail(Fault::Unavailable, "the OAuth token endpoint does not answer");
    }
  }
  const auto now = Clock::now();
  if (token_ == refused) renew_at_ = expires_at_ = {};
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
