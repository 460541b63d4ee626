#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "base/core/bytes.h"
#include "net/core/descriptor.h"
#include "net/core/loop.h"
#include "net/http/server.h"

// NOLINTNEXTLINE(readability-identifier-naming): OpenSSL's own name.
struct ssl_st;

namespace sluice::http {

/// How many bytes moved. Zero means that the socket is not ready, and none that it has ended.
using Moved = std::optional<std::size_t>;

/// The first byte that a TLS client sends.
inline constexpr char tls_handshake = 0x16;

/// A client's socket, with or without TLS. Only `wait` blocks. For one thread at a time.
class Channel {
 public:
  /// With `tls`, reading makes the handshake. A client that starts none is read as it is.
  Channel(net::Descriptor socket, std::shared_ptr<const ServerCertificate> tls);

  [[nodiscard]] int socket() const { return socket_.get(); }
  [[nodiscard]] bool encrypted() const { return session_ != nullptr; }

  Moved read(std::span<char> into);

  /// Writes from the start of up to four parts, which are not all empty. After a zero, the next
  /// call has to start with the same bytes.
  Moved write(std::span<const Bytes> parts);

  /// What the last call that gave zero waits for.
  [[nodiscard]] net::Readiness need() const { return need_; }
  void wait(std::chrono::milliseconds most) const;

  /// Any thread may ask.
  [[nodiscard]] bool hung_up() const;

  /// Tells the client that nothing more follows. From then on, reading gives raw bytes.
  void end_output();

  /// Whether closing sends a reset, as it then does even when the process is killed.
  void reset_on_close(bool reset);

 private:
  Moved plain_result(std::ptrdiff_t count, net::Readiness need);
  Moved tls_result(std::size_t count);
  Moved choose_protocol();
  Moved write_tls(std::span<const Bytes> parts);

  net::Descriptor socket_;
  /// Held until the first byte comes.
  std::shared_ptr<const ServerCertificate> offer_;
  std::shared_ptr<ssl_st> session_;
  net::Readiness need_ = net::Readiness::Read;
};

}  // namespace sluice::http
