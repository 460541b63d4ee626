#pragma once

#include <cstddef>
#include <expected>
#include <optional>
#include <string>

#include "base/core/bytes.h"
#include "net/core/listener.h"
#include "net/core/non_blocking_stream.h"
#include "net/core/server_certificate.h"
#include "net/http/exchange.h"
#include "net/http/parser.h"

namespace sluice::http {

using net::Moved;

/// How the body of an answer travels.
enum class Framing { None, Chunks, UntilClose };

/// The requests and answers of one connection, one pair at a time. Nothing here waits. It belongs
/// to the event loop, or to a handler's thread while that runs.
class HttpStream {
 public:
  /// With `tls`, a client that starts no TLS handshake is read as plain text, and then refused.
  HttpStream(net::Accepted accepted, const std::shared_ptr<const net::ServerCertificate>& tls);

  [[nodiscard]] net::NonBlockingStream& transport() { return transport_; }
  [[nodiscard]] const net::NonBlockingStream& transport() const { return transport_; }
  [[nodiscard]] const ParsedRequest& message() const { return message_; }

  /// Forgets the request that was answered.
  void next_request();

  /// Reads up to `most` bytes for `parse`.
  Moved fill(std::size_t most);

  /// Reads what has come, up to the end of the head or of a piece of the body. Gives that piece,
  /// which lasts until `fill`.
  std::expected<Bytes, Refusal> parse();

  /// Reads, and drops what comes.
  Moved discard();

  /// Lets a client that waits for "100 Continue" send its body.
  void invite_body();

  /// Makes the answer to this request the last, and say so if its head is yet to be queued.
  void close_after() { last_ = true; }
  [[nodiscard]] bool closes() const { return last_; }

  /// Queues a whole answer for `flush`.
  void answer(const HttpServerResponse& response);
  /// Queues the head of an answer of unknown length for `flush`.
  Framing begin(int status, const Pairs& headers);

  void queue(Bytes bytes) { output_ += bytes; }
  [[nodiscard]] bool has_output() const { return !output_.empty() || !lasting_.empty(); }

  /// Writes until nothing is queued, or the socket is full.
  Moved flush();

 private:
  /// Starts TLS if the client does. Gives 1 once its first byte has come.
  Moved choose_protocol();
  /// Gives whether a body follows.
  bool queue_head(int status, const Pairs& headers, std::string_view framing);

  net::NonBlockingStream transport_;
  /// Held until the client's first byte shows whether it speaks TLS.
  std::shared_ptr<const net::ServerCertificate> certificate_;
  std::string peer_;
  bool wants_tls_;
  ParsedRequest message_;
  std::optional<RequestParser> parser_;
  Buffer input_;
  /// The part of `input_` that is yet to be parsed.
  Bytes unread_;
  std::string output_;
  std::size_t written_ = 0;
  /// What is left to write after `output_`.
  Bytes lasting_;
  bool last_ = false;
};

}  // namespace sluice::http
