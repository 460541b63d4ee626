#pragma once

#include <openssl/ssl.h>

#include <chrono>
#include <optional>
#include <span>

#include "base/core/bytes.h"
#include "base/core/owned.h"
#include "net/core/descriptor.h"
#include "net/core/loop.h"
#include "net/core/server_certificate.h"
#include "net/core/tls.h"

namespace sluice::net {

using TlsSession = Owned<SSL, SSL_free>;

/// The server's side of a new TLS session. Throws if OpenSSL has no memory.
TlsSession accept_tls(const ServerCertificate& certificate);
/// The client's side of a new TLS session. Throws if OpenSSL has no memory, or cannot use `host`.
TlsSession connect_tls(const TlsContext& context, const std::string& host);

/// The first byte that a TLS client sends.
inline constexpr char tls_handshake = 0x16;

/// How many bytes moved. Zero means that the socket is not ready, and none that it has ended.
using Moved = std::optional<std::size_t>;

/// A TCP connection, with or without TLS, as the HTTP server and the proxy use it. It owns the
/// socket and the TLS session, and queues nothing. Only `wait` blocks. For one thread at a time,
/// which has to have SIGPIPE blocked, as the threads of a `Loop` do.
class NonBlockingStream {
 public:
  static constexpr std::size_t max_parts = 64;

  explicit NonBlockingStream(Descriptor socket = Descriptor()) : socket_(std::move(socket)) {}

  /// Reading and writing then go through `tls`. The first read makes the handshake, unless
  /// `shake_hands` has.
  void start_tls(TlsSession tls);
  /// Takes the TLS handshake as far as it can go. Gives 1 once it is done.
  Moved shake_hands();

  [[nodiscard]] const Descriptor& socket() const { return socket_; }
  /// Null for plain text.
  [[nodiscard]] SSL* tls() const { return tls_.get(); }
  /// Whether TLS itself broke. This thread's OpenSSL failures say why, until the next call.
  [[nodiscard]] bool tls_failed() const { return tls_failed_; }

  Moved read(std::span<char> into);
  /// Reads the socket's own bytes, which TLS does not see.
  Moved read_raw(std::span<char> into);
  /// Copies the socket's next byte and leaves it unread, to tell TLS from plain text.
  Moved peek(char& next);

  /// Writes from the start of up to `max_parts` parts, which are not all empty. After a zero, the
  /// next call has to start with the same bytes.
  Moved write(std::span<const Bytes> parts);

  /// What the last call waits for, if it gave zero. TLS may have to write in order to read, or the
  /// reverse.
  [[nodiscard]] Readiness need() const { return need_; }
  /// Blocks until the socket is ready for `need`, or `most` has passed.
  void wait(std::chrono::milliseconds most) const;

  /// Whether the peer has closed its sending half. Any thread may ask.
  [[nodiscard]] bool hung_up() const;

  /// Tells the peer that nothing more follows.
  void end_output();

  /// Sets whether closing sends a TCP reset, as it then does even when the process is killed.
  void reset_on_close(bool reset);

 private:
  Moved plain_result(std::ptrdiff_t count, Readiness need);
  Moved tls_result(int status, std::size_t count);
  Moved write_tls(std::span<const Bytes> parts);

  Descriptor socket_;
  TlsSession tls_;
  Readiness need_ = Readiness::Read;
  bool tls_failed_ = false;
};

}  // namespace sluice::net
