#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/result.h"
#include "net/cancel_signal.h"
#include "net/tls.h"

namespace sluice::net {

struct HttpPost {
  /// http or https.
  std::string url;
  /// Whole lines, such as "Accept: application/json".
  std::vector<std::string> headers;
  std::string body;
  Trust trust;
};

struct HttpResponse {
  long status = 0;
  std::string body;
};

/// Sends one request, follows no redirect, and takes an answer of up to 1 MiB. `timeout` covers
/// all of it. Faults: `Denied` for TLS, `Invalid` for the URL, `Cancelled`, else `Unavailable`.
/// Messages repeat nothing of the request.
Result<HttpResponse> http_post(const HttpPost& request, const CancelSignal& cancel,
                               std::chrono::milliseconds timeout);

/// `text` as a value in a URL or a form.
std::string url_encode(const std::string& text);
std::string url_decode(const std::string& text);

}  // namespace sluice::net
