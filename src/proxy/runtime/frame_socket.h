#pragma once

#include <openssl/ssl.h>

#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/core/owned.h"
#include "net/core/descriptor.h"
#include "net/core/loop.h"
#include "proxy/runtime/framer.h"

namespace sluice::proxy {

using TlsSession = Owned<SSL, SSL_free>;

/// One socket of a connection, with or without TLS, which carries frames. Nothing here waits: a
/// call that cannot go on has the loop call `wake` when it can. For the loop's thread alone.
class FrameSocket {
 public:
  explicit FrameSocket(Framer framer) : framer_(std::move(framer)) {}

  /// Until then, what is sent waits. `tls` may be null.
  void attach(net::Loop& loop, net::Descriptor socket, TlsSession tls, std::function<void()> wake);
  [[nodiscard]] bool attached() const { return watch_.has_value(); }
  [[nodiscard]] const net::Descriptor& socket() const { return socket_; }
  [[nodiscard]] SSL* tls() const { return tls_.get(); }

  enum class Handshake {
    Waiting,
    Done,
    Silent,  ///< The peer hung up before it had sent anything.
    NotTls,
    Failed,  ///< OpenSSL's queue of failures has the reason, unless the peer just hung up.
  };
  Handshake shake_hands();
  /// Whether frames can move: it is attached, and past any handshake.
  [[nodiscard]] bool open() const { return open_; }

  /// Reads once, and adds the frames that are now whole. False if there was nothing to read. An
  /// error names what the peer sent that is no frame.
  Result<bool> receive(std::vector<std::string>& frames);
  /// No fewer than the bytes that have arrived and not been received. The next `receive` takes
  /// them, though the loop may not have noticed them yet.
  std::size_t look();
  /// Nothing more will be received.
  [[nodiscard]] bool ended() const { return ended_; }
  /// Set if it ended with a TLS failure, which OpenSSL's queue has until the next call.
  [[nodiscard]] bool tls_failed() const { return tls_failed_; }
  [[nodiscard]] const Framer& framer() const { return framer_; }

  /// Queues a frame. Once the peer has stopped taking them, they are dropped.
  void send(std::string frame);
  void flush();
  /// The bytes that are queued.
  [[nodiscard]] std::size_t backlog() const { return backlog_; }

  /// Sends what is queued and then the stream's end, and discards what arrives. True once the peer
  /// has ended too. To close the socket sooner could reset it, which destroys data on its way.
  bool wind_down();
  /// Gives up what is queued, and any wait for the peer.
  void abandon();

  /// The bytes that were to be sent and never will be, since the last call.
  std::size_t take_dropped() { return std::exchange(dropped_, 0); }

  /// How many bytes have been read, and written.
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  [[nodiscard]] std::uint64_t bytes_written() const { return bytes_written_; }

 private:
  /// The number of bytes moved. After none, either a wait is under way or that direction is over.
  std::size_t read(std::span<char> into);
  std::size_t write();
  std::size_t read_tls(std::span<char> into);
  std::size_t write_tls();
  /// After a TLS call that did not succeed. False if it failed for good.
  bool await_tls(int status, bool& ready);
  void stop_writing();

  net::Descriptor socket_;
  TlsSession tls_;
  std::optional<net::Duplex> watch_;
  Framer framer_;
  std::list<std::string> queue_;
  /// How much of the first in `queue_` is sent.
  std::size_t sent_ = 0;
  std::size_t backlog_ = 0;
  std::size_t dropped_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t bytes_written_ = 0;
  bool open_ = false;
  bool greeted_ = false;
  bool readable_ = true;
  bool writable_ = true;
  bool ended_ = false;
  bool tls_failed_ = false;
  bool write_ended_ = false;
};

}  // namespace sluice::proxy
