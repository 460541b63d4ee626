#include "net/http.h"

#include <curl/curl.h>

#include <filesystem>

#include "base/strings.h"
#include "net/openssl.h"

namespace sluice::net {
namespace {

constexpr std::size_t max_body = mib;

using Easy = Owned<CURL, curl_easy_cleanup>;
using Multi = Owned<CURLM, curl_multi_cleanup>;
using Headers = Owned<curl_slist, curl_slist_free_all>;
using CurlText = Owned<char, curl_free>;

std::size_t collect(char* data, std::size_t /*one*/, std::size_t size, void* into) {
  auto& body = *static_cast<std::string*>(into);
  if (body.size() + size > max_body) return 0;
  body.append(data, size);
  return size;
}

void set_trust(CURL* easy, Trust trust) {
  if (!trust.pem.empty()) {
    curl_blob blob{.data = trust.pem.data(), .len = trust.pem.size(), .flags = CURL_BLOB_COPY};
    curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &blob);
  } else if (std::error_code ignored; std::filesystem::is_directory(trust.location, ignored)) {
    curl_easy_setopt(easy, CURLOPT_CAPATH, trust.location.c_str());
  } else if (!trust.location.empty()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, trust.location.c_str());
  }
}

/// Runs the transfer to its end, unless `cancel` fires first.
Result<CURLcode> perform(CURL* easy, const CancelSignal& cancel) {
  const Multi multi(curl_multi_init());
  if (!multi || curl_multi_add_handle(multi.get(), easy) != CURLM_OK) return CURLE_FAILED_INIT;
  curl_waitfd signal{.fd = cancel.descriptor(), .events = CURL_WAIT_POLLIN};
  int count = 0;
  while (!cancel.fired() && curl_multi_perform(multi.get(), &count) == CURLM_OK && count > 0) {
    curl_multi_poll(multi.get(), &signal, 1, /*timeout_ms=*/100, nullptr);
  }
  const CURLMsg* const outcome = curl_multi_info_read(multi.get(), &count);
  const CURLcode code = outcome != nullptr ? outcome->data.result : CURLE_FAILED_INIT;
  curl_multi_remove_handle(multi.get(), easy);
  SLUICE_TRY(cancel.check());
  return code;
}

std::unexpected<Error> failure(CURLcode code) {
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return fail(Fault::Denied, "its TLS certificate is not trusted, or is for another host");
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
      return fail(Fault::Invalid, "its URL is malformed, or it does not speak HTTP");
    case CURLE_WRITE_ERROR:
      return fail(Fault::Limit, "its answer is larger than 1 MiB");
    default:
      return fail(Fault::Unavailable, "{}", ascii_lower(curl_easy_strerror(code)));
  }
}

}  // namespace

Result<HttpResponse> http_post(const HttpPost& request, const CancelSignal& cancel,
                               std::chrono::milliseconds timeout) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  Headers headers;
  for (const std::string& line : request.headers) {
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  }
  const Easy handle(started == CURLE_OK ? curl_easy_init() : nullptr);
  if (!handle) return failure(CURLE_FAILED_INIT);
  CURL* const easy = handle.get();
  HttpResponse response;
  curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.c_str());
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, std::max<long>(timeout.count(), 1));
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);  // Do not wait for a slow name look-up.
  set_trust(easy, request.trust);
  const CURLcode code = SLUICE_TRY(perform(easy, cancel));
  if (code != CURLE_OK) return failure(code);
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

std::string url_encode(const std::string& text) {
  const CurlText encoded(curl_easy_escape(nullptr, text.c_str(), 0));
  return encoded ? encoded.get() : "";
}

std::string url_decode(const std::string& text) {
  const CurlText decoded(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr));
  return decoded ? decoded.get() : "";
}

}  // namespace sluice::net
