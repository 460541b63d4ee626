#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/json/build.h"
#include "net/http/exchange.h"
#include "sluice/result.h"

namespace sluice::server {

/// A refusal or a failure, as RFC 9457 has it. The OpenAPI file lists the codes.
struct Problem {
  /// The usual status and code of the error's fault.
  static Problem of(const Error& error);

  [[nodiscard]] json::Object json() const;
  [[nodiscard]] http::HttpServerResponse response() const;

  int status = 400;
  /// A fixed word, and all of a problem that reaches the trail, the log or a metric.
  std::string code = "invalid";
  /// Worded as an `Error`'s message is.
  std::string detail;
  /// The member of the request that caused it, such as "conditions[1]".
  std::string member;
  /// The member of the request that would let it through, such as "force".
  std::string remedy;
  std::optional<std::chrono::seconds> retry_after;
};

}  // namespace sluice::server
