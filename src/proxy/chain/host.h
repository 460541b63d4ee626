#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "proxy/chain/configured_filter.h"
#include "proxy/chain/login_watch.h"
#include "proxy/chain/topic_cache.h"
#include "sluice/proxy/context.h"

namespace sluice::proxy {

/// What the chains of one listener share.
struct ChainSetup {
  ConfiguredFilters definitions;
  /// The longest wait for a deferred result, and for the answer to a filter's own request.
  std::chrono::milliseconds time_limit{20'000};
  TokenReader read_token;
  mutable TopicCache topics;
};

/// What a chain runs in: a connection of the proxy, or the test kit. It is only called on the
/// connection's thread, and must not call the chain from within a call.
class ChainHost {
 public:
  virtual ~ChainHost() = default;

  /// Each is given a whole frame, which starts with its size.
  virtual void to_broker(std::string frame) = 0;
  virtual void to_client(std::string frame) = 0;

  /// The last call. The host sends what it has been given, and then closes both sides.
  virtual void close(LogLevel level, std::string_view reason) = 0;

  /// Runs `work` on another thread, and afterwards destroys it on the connection's, even if the
  /// connection has ended.
  virtual void offload(Executor::Task work) = 0;

  virtual void log(LogLevel level, std::string_view text) = 0;

  /// The client has sent a request.
  virtual void admitted(wire::ApiKey /*key*/) {}

  /// A filter's code is about to run, or with null has returned.
  virtual void entering(const ConfiguredFilter* /*filter*/) {}
};

}  // namespace sluice::proxy
