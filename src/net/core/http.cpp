#include "net/core/http.h"

#include <algorithm>
#include <mutex>

#include "base/core/owned.h"
#include "base/core/strings.h"
#include "base/core/timestamp.h"
#include "net/core/http_transfer.h"

namespace sluice::net {
namespace {

using CurlText = Owned<char, curl_free>;

constexpr int max_redirects = 5;

struct Answer {
  HttpResponse response;
  std::size_t limit = 0;
  /// Where a redirect leads.
  std::string location;
};

std::size_t collect(char* data, std::size_t /*one*/, std::size_t size, void* into) {
  auto& answer = *static_cast<Answer*>(into);
  if (answer.response.body.size() + size > answer.limit) return 0;
  answer.response.body.append(data, size);
  return size;
}

TlsAdvice advice_in(const std::optional<std::string>& scope) {
  if (!scope) return {};
  const auto set = [&](std::string_view one, std::string_view other) {
    return formatted("set {0}{1} or {0}{2}", *scope, one, other);
  };
  return {.wrong_name = set("url to a name in it", "ssl.endpoint.identification.algorithm=none"),
          .untrusted = set("ssl.ca.location", "ssl.truststore.location"),
          .no_identity = set("ssl.certificate.location", "ssl.keystore.location")};
}

}  // namespace

class HttpClient::State {
 public:
  State(TlsSettings tls, TlsAdvice advice, std::string proxy)
      : tls_(std::move(tls)), advice_(std::move(advice)), proxy_(std::move(proxy)) {}

  /// One exchange with `url`, which is the request's or where that was redirected to.
  Result<Answer> exchange(const HttpRequest& request, const std::string& url,
                          const CancelSignal& cancel, Clock::time_point deadline) {
    Answer answer{.limit = request.max_answer};
    const bool elsewhere = url_origin(url) != url_origin(request.url);
    answer.response.from_elsewhere = elsewhere;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());

    Multi multi = borrow();
    Transfer transfer(multi.get());
    SLUICE_TRY(transfer.prepare(url, tls_, !elsewhere));
    transfer.add_headers(request.headers);
    if (!elsewhere) transfer.add_headers(request.login);
    CURL* const easy = transfer.easy();
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    if (request.form) curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.form->c_str());
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &answer);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, std::max<long>(left.count(), 1));
    if (!proxy_.empty()) curl_easy_setopt(easy, CURLOPT_PROXY, proxy_.c_str());
    SLUICE_TRY(cancel.check());
    const CURLcode code = SLUICE_TRY(transfer.run([&] {
      transfer.wait(cancel.descriptor(), std::chrono::milliseconds(100));
      return cancel.check();
    }));
    SLUICE_TRY(cancel.check());
    if (code == CURLE_WRITE_ERROR) {
      return fail(Fault::Limit, "its answer is larger than {} MiB", answer.limit / mib);
    }
    if (code != CURLE_OK) {
      const Error error = transfer.failure(code, advice_).error();
      return fail(elsewhere ? error.within("it redirects to another server") : error);
    }

    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &answer.response.status);
    curl_off_t wait = 0;
    curl_easy_getinfo(easy, CURLINFO_RETRY_AFTER, &wait);
    answer.response.retry_after = std::chrono::seconds(std::max<curl_off_t>(wait, 0));
    const char* location = nullptr;
    curl_easy_getinfo(easy, CURLINFO_REDIRECT_URL, &location);
    if (location != nullptr) answer.location = location;
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(multi));
    return answer;
  }

 private:
  Multi borrow() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return make_multi();
    Multi multi = std::move(idle_.back());
    idle_.pop_back();
    return multi;
  }

  TlsSettings tls_;
  TlsAdvice advice_;
  std::string proxy_;
  std::mutex mutex_;
  std::vector<Multi> idle_;
};

HttpClient::HttpClient(TlsSettings tls, const std::optional<std::string>& tls_scope,
                       std::string proxy)
    : state_(std::make_unique<State>(std::move(tls), advice_in(tls_scope), std::move(proxy))) {}

HttpClient::~HttpClient() = default;

Result<HttpResponse> HttpClient::send(const HttpRequest& request, const CancelSignal& cancel,
                                      std::chrono::milliseconds timeout) const {
  const auto deadline = Clock::now() + timeout;
  const auto is_secure = [](const std::string& url) {
    return ascii_lower(url).starts_with("https:");
  };
  std::string url = request.url;
  for (int redirects = 0; redirects <= max_redirects; ++redirects) {
    Answer answer = SLUICE_TRY(state_->exchange(request, url, cancel, deadline));
    if (answer.location.empty() || request.form) return std::move(answer.response);
    if (is_secure(url) && !is_secure(answer.location)) {
      return fail(Fault::Denied, "it redirects from https to a URL without TLS");
    }
    url = std::move(answer.location);
  }
  return fail(Fault::Invalid, "it redirects more than {} times", max_redirects);
}

std::optional<std::string> url_origin(const std::string& url) {
  const Owned<CURLU, curl_url_cleanup> parsed(curl_url());
  if (!parsed || curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK)
    return std::nullopt;
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
    const CurlText owner(text);
    return ascii_lower(owner ? owner.get() : "");
  };
  return formatted("{}://{}:{}", part(CURLUPART_SCHEME), part(CURLUPART_HOST),
                   part(CURLUPART_PORT));
}

std::string url_encode(const std::string& text) {
  const CurlText encoded(curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())));
  return encoded ? encoded.get() : "";
}

std::string url_decode(const std::string& text) {
  const CurlText decoded(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr));
  return decoded ? decoded.get() : "";
}

}  // namespace sluice::net
