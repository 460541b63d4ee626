#pragma once

#include <chrono>
#include <memory>
#include <span>

#include "base/core/bytes.h"
#include "net/core/address.h"
#include "net/core/cancel_signal.h"
#include "sluice/result.h"

namespace sluice::net {

class TlsContext;

/// A blocking TCP connection, with or without TLS, for one thread. A time-out measures silence:
/// it starts again whenever bytes move. It raises no SIGPIPE. After a failure, drop it.
///
/// Faults: `Denied` when either side refuses the other's TLS, `Cancelled`, else `Unavailable`.
/// Messages do not name the address.
class BlockingStream {
 public:
  /// `cancel` must outlive the stream.
  static Result<BlockingStream> connect(const Address& address, const CancelSignal& cancel,
                                        std::chrono::milliseconds timeout);

  BlockingStream(BlockingStream&&) noexcept;
  BlockingStream& operator=(BlockingStream&&) noexcept;
  ~BlockingStream();

  /// Does the TLS handshake, and checks the peer's certificate against the address.
  Result<> start_tls(const TlsContext& context, std::chrono::milliseconds timeout);

  Result<> write(Bytes bytes, std::chrono::milliseconds timeout);

  /// Fills all of `into`.
  Result<> read(std::span<char> into, std::chrono::milliseconds timeout);

  /// Whether the failure was that the peer hung up, and gave no reason.
  [[nodiscard]] bool hung_up() const;

  /// Whether the failure was a time-out.
  [[nodiscard]] bool timed_out() const;

  /// Whether the peer asked for a client certificate in the TLS handshake.
  [[nodiscard]] bool certificate_requested() const;

 private:
  class Channel;
  explicit BlockingStream(std::unique_ptr<Channel> channel);

  std::unique_ptr<Channel> channel_;
};

}  // namespace sluice::net
