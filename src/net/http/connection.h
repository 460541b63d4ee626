#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <thread>

#include "net/core/loop.h"
#include "net/http/handover.h"
#include "net/http/server.h"
#include "net/http/stream.h"

namespace sluice::http {

/// What a server's connections share. The counts belong to the event loop.
struct HttpServerState {
  const Options options;
  Service& service;
  net::Loop& loop;
  HandlerSignals signals;
  unsigned handlers = 0;
  /// The size of all bodies in memory.
  std::size_t buffered = 0;
};

/// One client, from request to request, with a deadline on every wait for it. For the event loop's
/// thread alone.
class HttpConnection {
 public:
  enum class Stage {
    Idle,       ///< No byte of a request has come.
    Head,       ///< Some of the head has come.
    Body,       ///< The body is being gathered.
    Handling,   ///< A handler's thread has the socket.
    Answering,  ///< The rest of the answer is being written.
    Lingering,  ///< Input is dropped, because closing on it would reset the answer away.
    Closed,
  };

  /// `wake` has to call `advance`, and destroy a connection that is then `Closed`.
  HttpConnection(HttpServerState& server, net::Accepted accepted,
                 const std::shared_ptr<const ServerCertificate>& tls,
                 std::function<void(HttpConnection&)> wake);
  /// Waits for its handler.
  ~HttpConnection();

  /// Does what it can without waiting, and arranges to be woken.
  void advance();

  /// Refuses a request that is still arriving, with 503.
  void turn_away(std::string reason);

  [[nodiscard]] Stage stage() const { return stage_; }
  /// When the present request started, or else the wait for it.
  [[nodiscard]] Clock::time_point since() const { return since_; }
  [[nodiscard]] std::size_t buffered() const { return body_.size(); }

 private:
  // `step`, and the functions that do its work, give false when they have to wait for the socket.
  bool step();
  bool read_head();
  bool read_body();
  bool write_answer();
  bool go_on(Moved moved);

  void enter(Stage stage, Clock::duration time);
  /// Moves the deadline on by the time that `bytes` take at the slowest pace allowed.
  void credit(std::size_t bytes, Clock::duration most);
  void time_out();
  void admit();
  void start_handler();
  void run_handler();
  void answer(const HttpServerResponse& response);
  void refuse(const Refusal& refusal);
  void refuse_size();
  void drop_body();

  HttpServerState& server_;
  HttpStream stream_;
  net::Watch watch_;
  Stage stage_ = Stage::Idle;
  Clock::time_point since_ = Clock::now();
  Clock::time_point deadline_;
  std::size_t max_body_ = 0;
  std::string body_;
  std::jthread handler_;
};

}  // namespace sluice::http
