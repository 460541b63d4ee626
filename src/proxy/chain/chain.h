#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "proxy/chain/host.h"

namespace sluice::proxy {

/// One connection's filters, and all of the protocol that lies between its two sockets. It does no
/// I/O. It is for the connection's thread alone.
class Chain {
 public:
  /// Creates the filters. `certified` is who the client's certificate says that it is. A failure
  /// has already called `ChainHost::close`.
  ///
  /// The host has to run each of `executor`'s tasks through `run`.
  static std::shared_ptr<Chain> start(std::shared_ptr<const ChainSetup> setup,
                                      Connection connection, std::optional<Principal> certified,
                                      std::shared_ptr<Executor> executor, ChainHost& host);
  virtual ~Chain() = default;

  /// Each takes a whole frame, which starts with its size.
  virtual void from_client(std::string frame) = 0;
  virtual void from_broker(std::string frame) = 0;

  /// Runs a task unless the chain has closed. One that throws closes it.
  virtual void run(Executor::Task& task) = 0;

  /// Tells the chain that its host is being destroyed. Work on another thread may keep the chain
  /// alive, but it does nothing more.
  virtual void detach() = 0;

  /// What the chain holds, from which the host decides whether to read each socket.
  struct Load {
    /// A filter's result is not ready.
    bool deferring = false;
    /// Nothing more should be read from the client for now.
    bool full = false;
    /// A filter waits for the broker, which therefore has to be read whatever else waits.
    bool asking = false;
    /// Requests that have neither reached the broker nor been answered.
    std::size_t requests_inside = 0;
    /// Responses that filters hold or have queued, and their bytes.
    std::size_t responses_inside = 0;
    std::size_t response_bytes = 0;
    /// The bytes of responses that have passed every filter, and wait for earlier ones.
    std::size_t reply_bytes = 0;
    /// The client's requests that it has yet to get an answer to.
    std::size_t unanswered = 0;
  };
  [[nodiscard]] virtual Load load() const = 0;
};

}  // namespace sluice::proxy
