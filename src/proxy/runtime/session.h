#pragma once

#include <memory>
#include <optional>
#include <string>

#include "proxy/chain/chain.h"
#include "proxy/runtime/frame_socket.h"
#include "proxy/runtime/worker.h"

namespace sluice::proxy {

/// One client's connection: its socket, a socket to its broker, and the chain between them. It is
/// for its worker's thread alone. Whatever goes wrong in it ends it, and nothing else.
class ProxySession final : public std::enable_shared_from_this<ProxySession>, ChainHost {
 public:
  ProxySession(Worker& worker, const AcceptedClient& accepted);

  void start(net::Descriptor socket);

  /// Checks the time limits.
  void tick(Clock::time_point now);

  /// Takes the requests that have already arrived, and ends once they are answered.
  void drain();
  /// Ends at once, when the time for draining is over.
  void cut();
  /// Ends if a reload has replaced its filters. It does not drain, as an answer that is on its way
  /// would pass the old ones.
  void end_if_outdated();

 private:
  class Runner;

  /// Notices when something that should move has not for too long.
  struct Stall {
    bool lasted(bool waiting, std::uint64_t progress, Clock::time_point now, Clock::duration limit);

    std::uint64_t seen = 0;
    std::optional<Clock::time_point> since;
  };

  /// Does `step`, and then all that has become possible.
  void after(const auto& step) {
    if (gone_) return;
    try {
      step();
      pump();
    } catch (...) {
      end(CloseReason::Chain, LogLevel::Error, describe_current_exception());
      leave();
    }
  }

  // Moving frames, in session.cpp.
  void pump();
  bool read_client();
  bool read_broker();
  void note_pause(Counter* counter);
  void admitted(wire::ApiKey key) override;
  void to_broker(std::string frame) override;
  void to_client(std::string frame) override;
  void offload(Executor::Task work) override;
  void log(LogLevel level, std::string_view text) override { log_about(connection_, level, text); }
  void entering(const ConfiguredFilter* filter) override { worker_.entering(filter); }

  // Setting up, in session_start.cpp.
  void greet_client();
  void dial();
  void dialled(Result<Brokers::Dialled> result);
  void greet_broker();

  // Ending, in session_end.cpp.
  void close(LogLevel level, std::string_view reason) override {
    end(CloseReason::Chain, level, reason);
  }
  /// Stops the chain. What is queued is still sent. An empty `reason` is not logged.
  void end(CloseReason cause, LogLevel level = LogLevel::Info, std::string_view reason = {});
  void end_if_done();
  void refuse_client(const Error& sent);
  void refuse_broker(const Error& sent);
  void lose_broker(CloseReason cause, std::string_view reason);
  void report_loss(std::string_view reason);
  void check_limits(Clock::time_point now);
  void leave();

  Worker& worker_;
  Gateway& gateway_;
  const ProxyLimits& limits_;
  Connection connection_;
  FrameSocket client_;
  FrameSocket broker_;
  /// Null before the client's handshake is done, and after the end.
  std::shared_ptr<Chain> chain_;

  /// What `chain_` was made from, and keeps alive.
  const ListenerFilters* filters_ = nullptr;

  bool dialled_ = false;
  net::Address broker_address_;
  /// `Brokers::moves` when the address was last found right. None if any broker will do.
  std::optional<std::uint64_t> moves_seen_;

  /// When the TLS handshake that is under way has to be done.
  Clock::time_point handshake_deadline_;
  Stall client_sending_;
  Stall client_reading_;
  Stall broker_sending_;
  Stall broker_reading_;
  Stall broker_answering_;
  Stall lingering_;
  bool broker_paused_ = false;
  /// Where the present pause in reading the client is counted, if there is one.
  Counter* pause_ = nullptr;
  Clock::time_point paused_at_;

  /// While draining, the client is read up to the first frame's end beyond this many bytes.
  std::optional<std::uint64_t> last_byte_;
  /// Why the client is no longer read, if it sent something that is no frame.
  std::optional<Error> client_fault_;
  bool pump_posted_ = false;
  bool ended_ = false;
  /// The log has a line about the end.
  bool explained_ = false;
  bool gone_ = false;
};

}  // namespace sluice::proxy
