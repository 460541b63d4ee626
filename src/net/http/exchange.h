#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/core/bytes.h"
#include "sluice/result.h"

namespace sluice::http {

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// A request's head.
struct HttpServerRequest {
  /// The first header with this lower-case name.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const {
    const auto found = std::ranges::find(headers, name, &Pairs::value_type::first);
    if (found == headers.end()) return std::nullopt;
    return found->second;
  }

  std::string method;
  /// The path's segments, decoded. "/" has none. These and the query are UTF-8 with no NUL.
  std::vector<std::string> path;
  /// The query's parameters, decoded.
  Pairs query;
  /// Names are in lower case. There is one `host`, except that HTTP/1.0 may have none.
  Pairs headers;
  /// The peer's IP address. One that is IPv4 inside IPv6 is given as IPv4.
  std::string peer;
  bool tls = false;
};

struct HttpServerResponse {
  int status = 200;
  /// The server adds the headers that frame the body. A value with a control character is not sent.
  Pairs headers;
  std::string body;
  /// More of the body, after `body`. It is sent from where it lies, so it has to outlive the
  /// server.
  Bytes lasting;
};

/// Asked about every 50 ms while a call waits for the client. True ends the wait with `Cancelled`.
using GiveUp = std::function<bool()>;

/// One request and its answer, for the thread that handles them. Calls block. Whenever the client
/// has left, they fail with `Fault::Cancelled`.
class Exchange {
 public:
  virtual ~Exchange() = default;

  [[nodiscard]] virtual const HttpServerRequest& request() const = 0;

  /// The whole body, which has already arrived. Empty for a request that was taken as an upload.
  [[nodiscard]] virtual Bytes body() const = 0;

  /// For an upload: the next piece of its body, or nothing at the end. The view lasts until the
  /// next call. It waits for as long as `give_up` allows. A body that is cut short is an error.
  virtual Result<Bytes> receive(const GiveUp& give_up) = 0;

  /// Answers whole, without waiting for the client. Nothing may follow.
  virtual void respond(HttpServerResponse response) = 0;

  /// Starts an answer of unknown length. It may come before an upload has ended.
  virtual void begin(int status, Pairs headers) = 0;

  /// Returns once the socket has taken all of `bytes`, so a slow client slows the caller. After a
  /// failure the answer can only be cut.
  virtual Result<> send(Bytes bytes, const GiveUp& give_up) = 0;

  /// Ends an answer that `begin` started. If the handler returns without this, the connection is
  /// cut so that every client sees that the answer is not whole.
  virtual void finish() = 0;

  /// Whether the client has closed the connection, or its sending half. It does not wait, and any
  /// thread may ask.
  [[nodiscard]] virtual bool client_left() const = 0;
};

}  // namespace sluice::http
