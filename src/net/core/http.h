#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/core/bytes.h"
#include "net/core/cancel_signal.h"
#include "net/core/tls.h"
#include "sluice/result.h"

namespace sluice::net {

struct HttpRequest {
  /// An http or https URL.
  std::string url;
  /// Whole lines, such as "Accept: application/json".
  std::vector<std::string> headers;
  /// Header lines with credentials, which like the client certificate go only to the scheme, host
  /// and port of `url`.
  std::vector<std::string> login;
  /// With a form the request is a POST, which follows no redirect. Otherwise it is a GET.
  std::optional<std::string> form;
  /// The longest answer to take, once decompressed.
  std::size_t max_answer = mib;
};

struct HttpResponse {
  long status = 0;
  std::string body;
  /// A redirect led to another server, which got no login.
  bool from_elsewhere = false;
  /// What `Retry-After` asks for, as a number or as a date. Zero without it.
  std::chrono::seconds retry_after{};
};

/// Sends requests, and keeps their connections for later ones. Any number of threads may use it.
class HttpClient {
 public:
  /// `tls_scope` is what messages put before the names of `ssl.*` properties when they say what to
  /// set; with none they do not say. With no `proxy`, the environment decides.
  explicit HttpClient(TlsSettings tls, const std::optional<std::string>& tls_scope = {},
                      std::string proxy = {});
  ~HttpClient();

  /// `timeout` covers the whole exchange, with redirects. A redirect never leads from https to
  /// http. Faults: `Denied` for TLS, `Invalid` for a URL, `Limit` for the answer's size,
  /// `Cancelled`, else `Unavailable`. Messages repeat nothing of the request.
  Result<HttpResponse> send(const HttpRequest& request, const CancelSignal& cancel,
                            std::chrono::milliseconds timeout) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// "scheme://host:port" in lower case, or nothing if `url` is malformed.
std::optional<std::string> url_origin(const std::string& url);

/// `text` as a segment of a path, or a value in a query or a form.
std::string url_encode(const std::string& text);
std::string url_decode(const std::string& text);

}  // namespace sluice::net
