#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/bytes.h"
#include "net/http/exchange.h"

namespace sluice::http {

/// Why the server itself turns a request down. `reason` repeats nothing of the request.
struct Refusal {
  int status = 400;
  std::string reason;
};

/// What has been read of one request.
struct ParsedRequest {
  HttpServerRequest request;
  bool started = false;
  /// The members below are valid only once the head has been read.
  bool has_head = false;
  bool whole = false;
  /// HTTP/1.0, which has no chunks.
  bool old = false;
  bool keep_alive = false;
  bool expects_continue = false;
  /// None for a body in chunks.
  std::optional<std::uint64_t> length;
};

/// Reads one request with Beast, and holds it to stricter rules where peers could disagree on where
/// it ends.
class RequestParser {
 public:
  /// Fills in `message`, which has to outlive it.
  explicit RequestParser(ParsedRequest& message);
  ~RequestParser();

  /// Takes bytes off the front of `input`, but none past the end of the head or of the request, and
  /// gives those that are body. Taking none means that more are needed. After a refusal, drop it.
  std::expected<Bytes, Refusal> take(Bytes& input);

 private:
  class Beast;

  std::unique_ptr<Beast> beast_;
};

/// "Not Found" for 404.
std::string_view status_phrase(int status);

}  // namespace sluice::http
