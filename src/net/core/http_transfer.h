#pragma once

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "base/core/owned.h"
#include "net/core/tls.h"
#include "sluice/result.h"

// What this layer's HTTP clients share of libcurl. No other layer includes it.

namespace sluice::net {

/// libcurl's multi handle, which owns the connections of the transfers that it has run.
using Multi = Owned<CURLM, curl_multi_cleanup>;

/// Null if libcurl cannot start.
Multi make_multi();

/// What to advise after each failure of TLS. Any may be empty.
struct TlsAdvice {
  std::string wrong_name;
  std::string untrusted;
  std::string no_identity;
};

/// One request and its answer, with no redirect followed. libcurl points at it, so it cannot move.
class Transfer {
 public:
  /// `multi` has to outlive it.
  explicit Transfer(CURLM* multi) : multi_(multi) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() = default;

  /// Call it first. The client certificate is shown only `with_identity`.
  Result<> prepare(const std::string& url, const TlsSettings& tls, bool with_identity);
  void add_headers(const std::vector<std::string>& lines);
  [[nodiscard]] CURL* easy() const { return easy_.get(); }

  /// Runs to the end, calling `between` after each step. `between` should `wait`, and may fail.
  Result<CURLcode> run(const std::function<Result<>()>& between);

  /// Waits until the transfer can go on, or `descriptor`, unless negative, is readable.
  void wait(int descriptor, std::chrono::milliseconds most) const;

  /// The cause behind a code from `run`.
  [[nodiscard]] std::unexpected<Error> failure(CURLcode code, const TlsAdvice& advice) const;

 private:
  CURLM* multi_;
  Owned<curl_slist, curl_slist_free_all> headers_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Owned<CURL, curl_easy_cleanup> easy_;
  bool with_identity_ = false;
  bool has_identity_ = false;
};

}  // namespace sluice::net
