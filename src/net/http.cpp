#include "net/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "base/owned.h"
#include "base/strings.h"

namespace sluice::net {
namespace {

using Clock = std::chrono::steady_clock;
using Easy = Owned<CURL, curl_easy_cleanup>;
/// It owns the connections of the transfers that it has run.
using Multi = Owned<CURLM, curl_multi_cleanup>;
using Headers = Owned<curl_slist, curl_slist_free_all>;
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

void set_text(CURL* easy, CURLoption option, const std::string& text) {
  if (!text.empty()) curl_easy_setopt(easy, option, text.c_str());
}

void set_blob(CURL* easy, CURLoption option, std::string bytes) {
  curl_blob blob{.data = bytes.data(), .len = bytes.size(), .flags = CURL_BLOB_COPY};
  if (!bytes.empty()) curl_easy_setopt(easy, option, &blob);
}

void set_trust(CURL* easy, const Trust& trust) {
  // Unlike OpenSSL, libcurl does not read these itself.
  const char* file = std::getenv("SSL_CERT_FILE");
  const char* folder = std::getenv("SSL_CERT_DIR");
  if (!trust.pem.empty() || !trust.location.empty()) {
    file = folder = nullptr;
    std::error_code ignored;
    if (!trust.location.empty()) {
      (std::filesystem::is_directory(trust.location, ignored) ? folder : file) =
          trust.location.c_str();
    }
  } else if (file == nullptr && folder == nullptr) {
    return;
  }
  // Setting both also drops the authorities that libcurl was built with.
  curl_easy_setopt(easy, CURLOPT_CAINFO, file);
  curl_easy_setopt(easy, CURLOPT_CAPATH, folder);
  set_blob(easy, CURLOPT_CAINFO_BLOB, trust.pem);
}

void set_tls(CURL* easy, const TlsSettings& tls, bool with_identity) {
  set_trust(easy, tls.trust);
  if (with_identity) {
    set_blob(easy, CURLOPT_SSLCERT_BLOB, tls.identity.chain);
    set_blob(easy, CURLOPT_SSLKEY_BLOB, tls.identity.key);
  }
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, tls.verify_certificate ? 1L : 0L);
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST,
                   tls.verify_certificate && tls.verify_host ? 2L : 0L);
  curl_easy_setopt(easy, CURLOPT_SSLVERSION,
                   tls.require_tls13 ? CURL_SSLVERSION_TLSv1_3 : CURL_SSLVERSION_TLSv1_2);
  set_text(easy, CURLOPT_SSL_CIPHER_LIST, tls.ciphers);
  set_text(easy, CURLOPT_TLS13_CIPHERS, tls.tls13_ciphers);
  set_text(easy, CURLOPT_SSL_EC_CURVES, tls.curves);
#if CURL_AT_LEAST_VERSION(8, 14, 0)
  set_text(easy, CURLOPT_SSL_SIGNATURE_ALGORITHMS, tls.signature_algorithms);
#endif
}

void append(Headers& headers, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  }
}

/// Runs the transfer to its end, unless `cancel` fires first.
Result<CURLcode> perform(CURLM* multi, CURL* easy, const CancelSignal& cancel) {
  if (curl_multi_add_handle(multi, easy) != CURLM_OK) return CURLE_FAILED_INIT;
  curl_waitfd signal{.fd = cancel.descriptor(), .events = CURL_WAIT_POLLIN};
  int count = 0;
  while (!cancel.fired() && curl_multi_perform(multi, &count) == CURLM_OK && count > 0) {
    curl_multi_poll(multi, &signal, 1, /*timeout_ms=*/100, nullptr);
  }
  const CURLMsg* const outcome = curl_multi_info_read(multi, &count);
  const CURLcode code = outcome != nullptr ? outcome->data.result : CURLE_FAILED_INIT;
  curl_multi_remove_handle(multi, easy);
  SLUICE_TRY(cancel.check());
  return code;
}

}  // namespace

class HttpClient::State {
 public:
  State(TlsSettings tls, std::optional<std::string> tls_scope, std::string proxy)
      : tls_(std::move(tls)), tls_scope_(std::move(tls_scope)), proxy_(std::move(proxy)) {}

  /// One exchange with `url`, which is the request's or where that was redirected to.
  Result<Answer> exchange(const HttpRequest& request, const std::string& url,
                          const CancelSignal& cancel, Clock::time_point deadline) {
    Answer answer{.limit = request.max_answer};
    const bool elsewhere = url_origin(url) != url_origin(request.url);
    answer.response.from_elsewhere = elsewhere;
    Headers headers;
    append(headers, request.headers);
    if (!elsewhere) append(headers, request.login);
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    std::array<char, CURL_ERROR_SIZE> detail{};

    Multi multi = borrow();
    const Easy handle(multi ? curl_easy_init() : nullptr);
    if (!handle) return fail(Fault::Unavailable, "libcurl cannot start");
    CURL* const easy = handle.get();
    curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "sluice/" SLUICE_VERSION);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    if (request.form) curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.form->c_str());
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &answer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, detail.data());
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, std::max<long>(left.count(), 1));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);  // Do not wait for a slow name look-up.
    set_text(easy, CURLOPT_PROXY, proxy_);
    set_tls(easy, tls_, !elsewhere);
    const CURLcode code = SLUICE_TRY(perform(multi.get(), easy, cancel));
    if (code == CURLE_WRITE_ERROR) {
      return fail(Fault::Limit, "its answer is larger than {} MiB", answer.limit / mib);
    }
    if (code != CURLE_OK) {
      const Error error = failure(code, detail.data(), !elsewhere).error();
      return fail(elsewhere ? error.within("it redirects to another server") : error);
    }

    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &answer.response.status);
    const char* location = nullptr;
    curl_easy_getinfo(easy, CURLINFO_REDIRECT_URL, &location);
    if (location != nullptr) answer.location = location;
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(multi));
    return answer;
  }

 private:
  Multi borrow() {
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return Multi(started == CURLE_OK ? curl_multi_init() : nullptr);
    Multi multi = std::move(idle_.back());
    idle_.pop_back();
    return multi;
  }

  [[nodiscard]] std::unexpected<Error> denied(std::string_view cause,
                                              std::vector<std::string> remedies) const {
    if (!tls_scope_) return fail(Fault::Denied, "{}", cause);
    for (std::string& name : remedies) name.insert(0, *tls_scope_);
    return fail(Fault::Denied, "{}; set {}", cause, join(remedies, " or "));
  }

  /// Only `detail` tells some causes apart. It is not shown, since it may repeat a URL.
  [[nodiscard]] std::unexpected<Error> failure(CURLcode code, std::string_view detail,
                                               bool with_identity) const {
    if (code == CURLE_PEER_FAILED_VERIFICATION && detail.contains("subject name")) {
      return denied("its TLS certificate is not for this host name",
                    {"url to a name in it", "ssl.endpoint.identification.algorithm=none"});
    }
    if (code == CURLE_PEER_FAILED_VERIFICATION && detail.contains("expired")) {
      return fail(Fault::Denied, "its TLS certificate has expired");
    }
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      return denied("its TLS certificate is not trusted",
                    {"ssl.ca.location", "ssl.truststore.location"});
    }
    if (detail.contains("alert") &&
        (detail.contains("certificate") || detail.contains("unknown ca"))) {
      if (!with_identity)
        return fail(Fault::Denied,
                    "it wants a TLS client certificate, which only the URL's own server gets");
      if (!tls_.identity.key.empty())
        return fail(Fault::Denied, "it refused the TLS client certificate");
      return denied("it wants a TLS client certificate",
                    {"ssl.certificate.location", "ssl.keystore.location"});
    }
    if (detail.contains("wrong version number") || detail.contains("packet length too long")) {
      return fail(Fault::Denied, "it does not speak TLS; check the port, or use http://");
    }
    if (detail.contains("alert")) {
      return fail(Fault::Denied,
                  "it refused the TLS handshake; check the TLS versions, the ciphers and the "
                  "client certificate");
    }
    switch (code) {
      case CURLE_URL_MALFORMAT:
      case CURLE_UNSUPPORTED_PROTOCOL:
        return fail(Fault::Invalid,
                    "its URL is malformed, or it does not speak HTTP; check the port, and whether "
                    "it needs https://");
      case CURLE_GOT_NOTHING:
      case CURLE_RECV_ERROR:
      case CURLE_SEND_ERROR:
        return fail(Fault::Unavailable,
                    "it hung up without an answer; check the port, and whether it needs https://");
      case CURLE_OPERATION_TIMEDOUT:
        return fail(Fault::Unavailable, "it does not answer in time");
      default:
        return fail(Fault::Unavailable, "{}", ascii_lower(curl_easy_strerror(code)));
    }
  }

  TlsSettings tls_;
  std::optional<std::string> tls_scope_;
  std::string proxy_;
  std::mutex mutex_;
  std::vector<Multi> idle_;
};

HttpClient::HttpClient(TlsSettings tls, std::optional<std::string> tls_scope, std::string proxy)
    : state_(std::make_unique<State>(std::move(tls), std::move(tls_scope), std::move(proxy))) {}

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
