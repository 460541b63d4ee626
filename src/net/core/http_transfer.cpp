#include "net/core/http_transfer.h"

#include "base/core/strings.h"

namespace sluice::net {
namespace {

void set_text(CURL* easy, CURLoption option, const std::string& text) {
  if (!text.empty()) curl_easy_setopt(easy, option, text.c_str());
}

void set_blob(CURL* easy, CURLoption option, std::string bytes) {
  curl_blob blob{.data = bytes.data(), .len = bytes.size(), .flags = CURL_BLOB_COPY};
  if (!bytes.empty()) curl_easy_setopt(easy, option, &blob);
}

struct TrustOptions {
  CURLoption file;
  CURLoption folder;
  CURLoption pem;
};

void set_trust(CURL* easy, const Trust& trust, const TrustOptions& options) {
  const char* const location = trust.location.empty() ? nullptr : trust.location.c_str();
  // Setting both also drops the authorities that libcurl was built with.
  curl_easy_setopt(easy, options.file, trust.is_folder() ? nullptr : location);
  curl_easy_setopt(easy, options.folder, trust.is_folder() ? location : nullptr);
  set_blob(easy, options.pem, trust.pem);
}

void set_tls(CURL* easy, const TlsSettings& tls, bool with_identity) {
  static const Trust system = system_trust();
  set_trust(easy, tls.trust.is_set() ? tls.trust : system,
            {CURLOPT_CAINFO, CURLOPT_CAPATH, CURLOPT_CAINFO_BLOB});
  // For an https:// URL in $https_proxy.
  set_trust(easy, system, {CURLOPT_PROXY_CAINFO, CURLOPT_PROXY_CAPATH, CURLOPT_PROXY_CAINFO_BLOB});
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

std::unexpected<Error> denied(std::string_view cause, std::string_view advice) {
  return fail(Fault::Denied, "{}{}{}", cause, advice.empty() ? "" : "; ", advice);
}

}  // namespace

Multi make_multi() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return Multi(started == CURLE_OK ? curl_multi_init() : nullptr);
}

Result<> Transfer::prepare(const std::string& url, const TlsSettings& tls, bool with_identity) {
  easy_.reset(multi_ != nullptr ? curl_easy_init() : nullptr);
  if (!easy_) return fail(Fault::Unavailable, "libcurl cannot start");
  with_identity_ = with_identity;
  has_identity_ = !tls.identity.key.empty();
  curl_easy_setopt(easy(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy(), CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(easy(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy(), CURLOPT_USERAGENT, "sluice/" SLUICE_VERSION);
  curl_easy_setopt(easy(), CURLOPT_ERRORBUFFER, detail_.data());
  curl_easy_setopt(easy(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy(), CURLOPT_QUICK_EXIT, 1L);  // Do not wait for a slow name look-up.
  set_tls(easy(), tls, with_identity);
  return {};
}

void Transfer::add_headers(const std::vector<std::string>& lines) {
  for (const std::string& line : lines)
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
  curl_easy_setopt(easy(), CURLOPT_HTTPHEADER, headers_.get());
}

Result<CURLcode> Transfer::run(const std::function<Result<>()>& between) {
  if (curl_multi_add_handle(multi_, easy()) != CURLM_OK) return CURLE_FAILED_INIT;
  int count = 0;
  Result<> going;
  while (going && curl_multi_perform(multi_, &count) == CURLM_OK && count > 0) going = between();
  const CURLMsg* const outcome = curl_multi_info_read(multi_, &count);
  const CURLcode code = outcome != nullptr ? outcome->data.result : CURLE_FAILED_INIT;
  curl_multi_remove_handle(multi_, easy());
  return going.transform([code] { return code; });
}

void Transfer::wait(int descriptor, std::chrono::milliseconds most) const {
  curl_waitfd watched{.fd = descriptor, .events = CURL_WAIT_POLLIN};
  curl_multi_poll(multi_, &watched, descriptor < 0 ? 0 : 1, static_cast<int>(most.count()),
                  nullptr);
}

std::unexpected<Error> Transfer::failure(CURLcode code, const TlsAdvice& advice) const {
  // Only libcurl's own message tells some causes apart. It is not shown, since it may repeat a URL.
  const std::string_view detail = detail_.data();
  if (code == CURLE_PEER_FAILED_VERIFICATION && detail.contains("subject name")) {
    return denied("its TLS certificate is not for this host name", advice.wrong_name);
  }
  if (code == CURLE_PEER_FAILED_VERIFICATION && detail.contains("expired")) {
    return fail(Fault::Denied, "its TLS certificate has expired");
  }
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
    return denied("its TLS certificate is not trusted", advice.untrusted);
  }
  if (detail.contains("alert") &&
      (detail.contains("certificate") || detail.contains("unknown ca"))) {
    if (!with_identity_)
      return fail(Fault::Denied,
                  "it wants a TLS client certificate, which only the URL's own server gets");
    if (has_identity_) return fail(Fault::Denied, "it refused the TLS client certificate");
    return denied("it wants a TLS client certificate", advice.no_identity);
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

}  // namespace sluice::net
