#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "net/core/non_blocking_stream.h"
#include "proxy/runtime/framer.h"

namespace sluice::proxy {

/// The client's or the broker's side of a proxied connection: cuts what arrives into Kafka frames,
/// and queues those to send. Nothing here waits: a
/// call that cannot go on has the loop call `wake` when it can. For the loop's thread alone.
class FrameSocket {
 public:
  explicit FrameSocket(Framer framer) : framer_(std::move(framer)) {}

  /// Takes a connected socket. Frames that were sent earlier wait for it. `tls` may be null.
  void attach(net::Loop& loop, net::Descriptor socket, net::TlsSession tls,
              std::function<void()> wake);
  [[nodiscard]] bool attached() const { return watch_.has_value(); }
  [[nodiscard]] SSL* tls() const { return stream_.tls(); }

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
  /// An upper bound on the bytes that have arrived and not been received. The next `receive` takes
  /// them, though the loop may not have noticed them yet.
  std::size_t unread_bytes();
  /// Nothing more will be received.
  [[nodiscard]] bool ended() const { return ended_; }
  /// Set if it ended with a TLS failure, which OpenSSL's queue has until the next call.
  [[nodiscard]] bool tls_failed() const { return stream_.tls_failed(); }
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

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  [[nodiscard]] std::uint64_t bytes_written() const { return bytes_written_; }

 private:
  // Reads and writes give the number of bytes moved. After none, either a wait is under way or that
  // direction is over.
  std::size_t read_raw(std::span<char> into);
  std::size_t read_tls(std::span<char> into);
  std::size_t write();
  /// Clears `ready`, until the loop finds the socket ready for what the stream needs.
  void await(bool& ready);
  void stop_writing();

  net::NonBlockingStream stream_;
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
  bool write_ended_ = false;
};

}  // namespace sluice::proxy
